"""What the agent remembers and what it can look up."""
