"""Working files: where a text's figures stand, and what they follow from."""
