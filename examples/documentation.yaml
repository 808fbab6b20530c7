# A site's documentation as a folder of Markdown files:
#   SITE=https://docs.example.com/manual/ tiercrawl run examples/documentation.yaml
name: documentation
seeds: ["${SITE}"]
crawl: {scope: path}
content: markdown
output: {format: markdown, path: documentation}
