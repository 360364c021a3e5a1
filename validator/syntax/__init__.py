"""Reads JSON, YAML, TOML and front matter, locates each value in its text, and edits it in place."""
