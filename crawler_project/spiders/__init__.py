"""The spiders. They yield requests and records."""
