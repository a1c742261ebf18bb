"""A local stand-in for Slack, and the demo that is built on it."""
