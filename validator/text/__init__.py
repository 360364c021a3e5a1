"""Prose as blocks, sentences and tokens, each with its span in the source."""
