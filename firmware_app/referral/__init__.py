"""From both eyes' findings and the history to one decision with reasons."""
