"""Pure steps from bytes to findings and edits: analyse, link, gate, locate, repair."""
