"""One document from a page's HTTP body and its rendering, for spiders written against either."""
