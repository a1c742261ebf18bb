"""The inbox, the outbox, and what works through them."""
