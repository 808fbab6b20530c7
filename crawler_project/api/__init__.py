"""The Python API. Import its names from ``crawler_project``.

A reactor runs once in a process and wants the main thread, so each run is a child process. The
caller controls it over a private socket, and reads its records from the store.
"""
