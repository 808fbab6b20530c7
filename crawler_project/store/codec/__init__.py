"""A spider's own Python values, in its requests and items, as JSON that reads back the same.

Reading runs no pickle and imports nothing. It looks for a class among those that are loaded, and
builds an instance without calling the class. No function or class is ever a stored value.
"""
