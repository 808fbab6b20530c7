"""A job's durable state: the interface, its values, and its SQLite and PostgreSQL backends."""
