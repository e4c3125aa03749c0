why: >-
  A formData file makes the body multipart, whatever consumes says.
spec: |
  swagger: "2.0"
  info: {title: Example, version: v1}
  host: UPSTREAM
  schemes: [http]
  paths:
    /scans:
      post:
        parameters:
          - {name: scan, in: formData, type: file}
          - {name: pages, in: formData, type: integer}
        responses:
          "200": {description: Done}
arguments: {scan: {name: a.txt, mimetype: text/plain, content_base64: aGk=}, pages: 2}
expect:
  multipart:
    - {name: pages, text: "2"}
    - {name: scan, filename: a.txt, text: hi}
  successful: true
