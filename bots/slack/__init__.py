"""Countersign in Slack."""
