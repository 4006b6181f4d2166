"""Keeping a device well: backups, model updates and health."""
