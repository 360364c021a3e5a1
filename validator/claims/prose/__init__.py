"""Claims that are read unaided: equations, and a few closed forms in words."""
