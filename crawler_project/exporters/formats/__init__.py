"""One module for each output format. A new one also needs a line in ``exporters/registry.py``.

``tree.py`` is the shortest example, and ``csv.py`` shows how to write a table of the records.
"""
