why: >-
  With no file to carry, a form is chosen over multipart.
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
        responses:
          "200": {description: Done}
arguments: {to: Oslo}
expect:
  form: [[to, Oslo]]
  successful: true
