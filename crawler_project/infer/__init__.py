"""Rules for extraction, worked out from sample pages, and a watch on when they stop holding."""
