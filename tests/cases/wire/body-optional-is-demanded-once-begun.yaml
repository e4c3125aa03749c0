why: >-
  Under an explicit required false, one property makes the required ones due.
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
arguments: {note: hi}
expect:
  refused: true
