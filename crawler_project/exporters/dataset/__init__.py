"""A job's committed data, in the forms that the formats read."""
