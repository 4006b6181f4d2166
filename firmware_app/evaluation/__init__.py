"""Accuracy of a bundle on labelled photographs."""
