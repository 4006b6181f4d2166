"""The `eyecamp-central` command."""
