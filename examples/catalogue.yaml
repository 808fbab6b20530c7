# A shop's catalogue: one record for each product, with the listing's price, the fields of the
# product's own page, and its photos. The selectors are those of a django-oscar shop:
#   SHOP=https://shop.example tiercrawl run examples/catalogue.yaml
name: catalogue
seeds: ["${SHOP}/catalogue/"]
crawl: {depth: 0}
paginate: auto
each: article.product_pod
extract:
  name: {selector: h3 a, attr: title}
  list_price: .price_color
detail:
  follow: h3 a
  extract:
    code: {xpath: "//th[.='UPC']/following-sibling::td"}
    stock: {selector: .product_main .availability, regex: '(\d+) available'}
    description: "#product_description + p"
    photos: {selector: "#product_gallery .carousel-item img", multiple: true, download: true}
clean: [{price: [list_price]}, {types: {stock: int}}]
files: photos
output: [catalogue.jsonl, catalogue.csv]
