"""Tear proteins with microaneurysm counts. No model ships: a programme fits its own."""
