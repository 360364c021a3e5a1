"""Reads the configuration and its preset into one `Config`, or says which key is wrong."""
