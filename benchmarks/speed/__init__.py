"""Speed and memory, as whole processes, against other crawlers in the same run."""
