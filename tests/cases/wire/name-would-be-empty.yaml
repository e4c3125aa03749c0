why: >-
  A name of signs alone is spelt out.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /calls:
      get:
        parameters:
          - {name: $, in: query, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {dollar: a}
expect:
  query: [[$, a]]
  successful: true
