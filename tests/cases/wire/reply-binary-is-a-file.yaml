why: >-
  A binary reply is a file object under result, with a name that leads nowhere.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /clip:
      get:
        responses:
          "200": {description: Done}
arguments: {}
reply:
  headers: {Content-Type: image/png, Content-Disposition: attachment; filename="../../a.png"}
  body_base64: //4A
expect:
  data:
    result: {name: a.png, mimetype: image/png, content_base64: //4A}
  successful: true
