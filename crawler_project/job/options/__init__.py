"""The options model, which spider arguments, flags, settings and job files all fill."""
