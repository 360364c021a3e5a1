"""The commands that edit files: `fix-refs`, `fix-figures`, `rename` and `work`. Each returns a plan, and writes nothing."""
