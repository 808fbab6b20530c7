"""A worker that shares its job with others: the hosts that it leases, and their state."""
