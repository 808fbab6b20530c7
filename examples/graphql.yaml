# Every row of a paged GraphQL API. This one is Datasette's, for a table of lamps:
#   pip install datasette datasette-graphql && datasette shop.db &
#   SITE=http://127.0.0.1:8001 tiercrawl run examples/graphql.yaml
name: graphql
seeds:
  - url: ${SITE}/graphql
    json:
      query: |
        query ($after: String) {
          lamps(first: 100, after: $after) {
            nodes { id name price }
            pageInfo { hasNextPage endCursor }
          }
        }
# Short for {jsonpath: $.data.lamps.pageInfo.endCursor, body: variables.after}
paginate: auto
each: $.data.lamps.nodes[*]
extract: {id: $.id, name: $.name, price: $.price}
output: [lamps.csv]
