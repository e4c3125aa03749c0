why: >-
  A string is accepted for the number, boolean, array or object that it spells.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /mixes:
      post:
        requestBody:
          content:
            application/json:
              schema:
                type: object
                properties:
                  count: {type: integer}
                  wet: {type: boolean}
                  bags: {type: array, items: {type: integer}}
                  site: {type: object}
                  code: {type: string}
        responses:
          "200": {description: Done}
arguments: {count: "5", wet: "true", bags: "[1]", site: '{"a": 1}', code: "7"}
expect:
  json: {count: 5, wet: true, bags: [1], site: {a: 1}, code: "7"}
  successful: true
