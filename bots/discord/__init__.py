"""Countersign on Discord."""
