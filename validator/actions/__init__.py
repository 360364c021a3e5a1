"""What the commands do. Each plans or reports, and leaves reading and writing to `workspace`."""
