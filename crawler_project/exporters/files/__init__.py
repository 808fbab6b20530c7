"""Output files and folders that hold each record once, through kills and resumes."""
