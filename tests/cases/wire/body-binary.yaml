why: >-
  A binary body is the file's bytes.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /blobs:
      put:
        requestBody:
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        responses:
          "200": {description: Done}
arguments: {body: {name: a.txt, mimetype: text/plain, content_base64: aGk=}}
expect:
  headers: {content-type: application/octet-stream}
  text: hi
  successful: true
