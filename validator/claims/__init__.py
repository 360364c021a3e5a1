"""Reads numeric claims out of prose and tables, and judges them."""
