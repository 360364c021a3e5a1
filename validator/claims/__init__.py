"""Numeric claims. Each front end, in a folder of its own, finds claims of one kind; the modules here judge and use them."""
