why: >-
  A readOnly property is dropped first, so it does not keep the body whole.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /pots/{id}:
      put:
        parameters:
          - {name: id, in: path, required: true, schema: {type: string}}
        requestBody:
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: string, readOnly: true}
                  glaze: {type: string}
        responses:
          "200": {description: Done}
arguments: {id: p1, glaze: ash}
expect:
  path: /pots/p1
  json: {glaze: ash}
  successful: true
