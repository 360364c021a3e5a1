"""Validates records against their JSON Schemas, and words each violation for a curator."""
