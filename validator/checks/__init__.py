"""Checks that a curator declares: claims, derived fields and policies."""
