"""JSON and YAML: load a value, locate it in the text, splice an edit."""
