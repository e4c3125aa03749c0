why: >-
  A misspelt argument would otherwise be dropped in silence.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /trams:
      get:
        parameters:
          - {name: colour, in: query, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {color: red}
expect:
  refused: true
