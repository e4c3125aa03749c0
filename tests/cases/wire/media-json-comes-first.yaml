why: >-
  JSON is chosen, wherever it is listed.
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
            multipart/form-data:
              schema:
                type: object
                properties:
                  to: {type: string}
            application/x-www-form-urlencoded:
              schema:
                type: object
                properties:
                  to: {type: string}
            application/json:
              schema:
                type: object
                properties:
                  to: {type: string}
        responses:
          "200": {description: Done}
arguments: {to: Oslo}
expect:
  headers: {content-type: application/json}
  json: {to: Oslo}
  successful: true
