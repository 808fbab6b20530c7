# Every product of a shop as a typed table. Try it on the demo site:
#   tiercrawl demo --serve --port 8000 &
#   SITE=http://127.0.0.1:8000 tiercrawl run examples/shop.yaml
name: lamps
seeds: ["${SITE}/lamps"]
crawl: {follow: [a.item]}
paginate: auto
filters: {record: ['re:/lamps/\d+']}
extract:
  name: h1
  price: .price
  code: {selector: "[data-code]", attr: data-code}
  maker: {xpath: "//dt[.='Maker']/following-sibling::dd[1]"}
  watts: {regex: '(\d+) ?W\b'}
  stock: {jsonpath: "$.offers.availability"}
clean: [trim, {price: [price]}, {types: {watts: int}}, {required: [name]}]
output: [lamps.csv, lamps.parquet]
