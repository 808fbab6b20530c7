"""From committed records to files."""
