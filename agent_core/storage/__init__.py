"""The database: connections, tables, migrations and checkpoints."""
