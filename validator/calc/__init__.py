"""The calculation core: units, quantities, expressions, formulas and prose. It knows no files."""
