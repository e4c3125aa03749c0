why: >-
  A deepObject field nests in brackets, and any other object is JSON.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /carts:
      post:
        requestBody:
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                properties:
                  items: {type: array, items: {type: object}}
                  extra: {type: object}
              encoding:
                items: {style: deepObject, explode: true}
        responses:
          "200": {description: Done}
arguments: {items: [{price: p1, tax: {rate: 2}}], extra: {a: 1}}
expect:
  form: [["items[0][price]", p1], ["items[0][tax][rate]", "2"], [extra, {a: 1}]]
  successful: true
