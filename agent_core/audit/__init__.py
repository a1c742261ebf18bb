"""The audit log: a chain of records, each holding the hash of the one before."""
