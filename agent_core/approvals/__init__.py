"""Requests, the rules that judge them, the people who sign them, and the record of it all."""
