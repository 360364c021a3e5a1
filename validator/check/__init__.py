"""Runs `kbcheck check`: it loads a knowledge base, applies the baseline and any base, and returns a `Report`."""
