why: >-
  The label and matrix styles bring their own signs.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /cars/{trim}/{paint}:
      get:
        parameters:
          - {name: trim, in: path, required: true, style: label, explode: true, schema: {type: array, items: {type: string}}}
          - {name: paint, in: path, required: true, style: matrix, explode: true, schema: {type: array, items: {type: string}}}
        responses:
          "200": {description: Done}
arguments: {trim: [a, b], paint: [red, tan]}
expect:
  path: /cars/.a.b/;paint=red;paint=tan
  successful: true
