"""A job's options, their readers, and its folder."""
