"""A job as tables, and the rules that change them, for SQLite and PostgreSQL alike."""
