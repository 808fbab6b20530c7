"""A worker among others that share its job: the hosts that it holds, and what it hands over."""
