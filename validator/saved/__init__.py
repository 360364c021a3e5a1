"""Reads the saved text of a source, and finds the figure at a place in it."""
