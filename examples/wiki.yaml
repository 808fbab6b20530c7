# A signed-in mirror of a DokuWiki as a folder of Markdown files. It changes nothing in the wiki:
#   SITE=https://wiki.example WIKI_USER=ann WIKI_PASSWORD=… tiercrawl run examples/wiki.yaml
name: wiki
seeds: ["${SITE}/doku.php"]
session:
  login:
    url: "${SITE}/doku.php?do=login"
    fields: {u: "${WIKI_USER}", p: "${WIKI_PASSWORD}"}
  check: .logout
crawl: {max_time: 2h}
filters:
  exclude: [do=media, do=diff]  # Every pair of revisions has a view of its own.
  record: ['re:doku\.php(\?id=[^&]+)?$']  # Histories and indexes are followed, and give no file.
content: markdown
output: {format: markdown, path: wiki}
