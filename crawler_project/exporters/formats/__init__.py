"""One module for each output format. ``exporters.registry`` lists them by name."""
