"""The HTTP tier: the download handler, its connections, the address guard and proxies."""
