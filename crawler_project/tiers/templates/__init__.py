"""Grouping a host's pages by template, so that one page's tier predicts the others'."""
