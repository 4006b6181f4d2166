"""The int8 runtime and the shipped model bundle."""
