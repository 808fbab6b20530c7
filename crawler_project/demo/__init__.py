"""A small site that needs all three tiers."""
