"""Reads numeric claims in prose: tokens, figures, sentences, forms, and then a verdict."""
