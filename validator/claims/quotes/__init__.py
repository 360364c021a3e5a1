"""Ties each figure in text to the field of a record that it repeats."""
