"""What a table says by itself: totals, and columns that follow from others."""
