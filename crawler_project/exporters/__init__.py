"""Write a job's committed records to files. ``registry`` says how to add a format."""
