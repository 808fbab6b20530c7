"""Ask a language model for the fields that selectors missed, and learn selectors from it."""
