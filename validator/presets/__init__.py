"""Holds all that is particular to accelerators: the configuration, and the code that its checks call."""
