"""A job that workers share, in a schema of its own in PostgreSQL."""
