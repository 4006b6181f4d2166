"""Which cases are graded, by whom, and with what verdict."""
