"""examples/catalogue.yaml against a real shop."""
