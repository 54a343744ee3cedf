"""Code that users bring: finding it, loading it, and holding their agents to the rules."""
