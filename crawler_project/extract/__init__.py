"""From a page to the fields of its record."""
