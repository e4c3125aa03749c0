why: >-
  Under an explicit required false, a call with no property sends no body.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /letters:
      post:
        requestBody:
          required: false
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
  no_body: true
  successful: true
