"""Holds a knowledge base in memory: its snapshots, its parsed files, and the references between its records."""
