why: >-
  Names that would clash once cleaned spell their signs out.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /calls:
      get:
        parameters:
          - {name: StartTime, in: query, schema: {type: string}}
          - {name: "StartTime<", in: query, schema: {type: string}}
          - {name: "StartTime>", in: query, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {StartTime: a, StartTime_lt: b, StartTime_gt: c}
expect:
  query: [[StartTime, a], ["StartTime<", b], ["StartTime>", c]]
  successful: true
