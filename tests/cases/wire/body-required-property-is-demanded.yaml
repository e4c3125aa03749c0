why: >-
  A body's required property is required, though the body itself is not marked.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /letters:
      post:
        requestBody:
          content:
            application/json:
              schema:
                type: object
                required: [to]
                properties:
                  to: {type: string}
                  note: {type: string}
        responses:
          "200": {description: Done}
arguments: {}
expect:
  refused: true
