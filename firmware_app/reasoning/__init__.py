"""Findings to a differential diagnosis, by evidential reasoning."""
