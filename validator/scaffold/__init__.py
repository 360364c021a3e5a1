"""Plans the commands that start something new: `init` sets a knowledge base up, and `new` drafts a record."""
