why: >-
  An XML body follows the schema's names, attributes and wrapping, and escapes its text.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /pets:
      post:
        requestBody:
          content:
            application/xml:
              schema:
                type: object
                properties:
                  id: {type: integer, xml: {attribute: true}}
                  name: {type: string}
                  tags: {type: array, xml: {wrapped: true}, items: {type: string, xml: {name: tag}}}
                xml: {name: pet}
        responses:
          "200": {description: Done}
arguments: {tags: [a, b], name: "R&D <1>", id: 7}
expect:
  text: '<pet id="7"><name>R&amp;D &lt;1&gt;</name><tags><tag>a</tag><tag>b</tag></tags></pet>'
  successful: true
