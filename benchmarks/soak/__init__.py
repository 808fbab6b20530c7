"""Kill a crawl again and again, and compare what it gives with an undisturbed run."""
