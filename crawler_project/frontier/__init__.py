"""The durable queue: a Scrapy scheduler, its host queues, and the store behind them."""
