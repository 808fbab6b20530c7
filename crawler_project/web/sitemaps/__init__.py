"""Reading sitemaps, sitemap indexes and feeds."""
