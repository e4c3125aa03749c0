why: >-
  Multipart is chosen where only it can carry the file.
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
                properties:
                  to: {type: string}
            multipart/form-data:
              schema:
                type: object
                properties:
                  to: {type: string}
                  scan: {type: string, format: binary}
        responses:
          "200": {description: Done}
arguments: {to: Oslo, scan: {name: a.txt, mimetype: text/plain, content_base64: aGk=}}
expect:
  multipart:
    - {name: to, text: Oslo}
    - {name: scan, filename: a.txt, content_type: text/plain, text: hi}
  successful: true
