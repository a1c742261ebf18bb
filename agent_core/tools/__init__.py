"""Tools: where they come from and how they are called."""
