"""Which links a crawl follows, and in what order: scope, acting links, traps, routes, variants."""
