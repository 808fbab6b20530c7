# A sitemap for search engines, and an outline of the site for people:
#   SITE=https://example.com tiercrawl run examples/sitemap.yaml
name: sitemap
seeds: ["${SITE}"]
output:
  - {format: sitemap, path: sitemap.xml}
  - {format: tree, path: outline.txt}
