"""Findings, decisions and events, with their wire form. No numerics and no I/O."""
