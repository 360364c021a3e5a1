"""Sets a knowledge base against an earlier commit: what changed, what that reaches, and whether it weakens the gate."""
