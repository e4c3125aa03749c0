why: >-
  A line break in a header value is refused.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /tides:
      get:
        parameters:
          - {name: X-Note, in: header, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {X-Note: "a\r\nX-Admin: 1"}
expect:
  refused: true
