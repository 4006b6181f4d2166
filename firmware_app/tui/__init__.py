"""The terminal UI. It holds no rules: each key calls `screening`."""
