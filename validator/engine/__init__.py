"""Turns bytes into findings, in pure steps: analyse each file, link the files, gate the faults, and locate them."""
