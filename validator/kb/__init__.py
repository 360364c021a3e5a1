"""The knowledge base: record types, schemas, names and the reference graph."""
