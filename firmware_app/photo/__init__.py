"""From a file to upright pixels and their field of view."""
