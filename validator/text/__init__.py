"""Reads prose into blocks, sentences and figures, each with its span in the source."""
