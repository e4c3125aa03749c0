why: >-
  A required parameter that has a default may be left out.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /{edition}/maps:
      get:
        parameters:
          - {name: edition, in: path, required: true, schema: {type: string, default: v2}}
          - {name: scale, in: query, required: true, schema: {type: integer, default: 0}}
        responses:
          "200": {description: Done}
arguments: {}
expect:
  path: /v2/maps
  query: [[scale, "0"]]
  successful: true
