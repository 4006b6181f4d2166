"""The web pages, and the address that devices post to."""
