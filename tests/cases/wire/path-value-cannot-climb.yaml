why: >-
  Some proxies decode an escaped slash and then follow the dots.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /files/{name}:
      get:
        parameters:
          - {name: name, in: path, required: true, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {name: ../admin}
expect:
  refused: true
