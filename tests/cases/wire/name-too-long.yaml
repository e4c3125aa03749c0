why: >-
  A name of more than 64 characters keeps both ends and gains a hash.
spec: |
  openapi: 3.0.3
  info: {title: Example, version: v1}
  servers:
    - url: http://UPSTREAM
  paths:
    /bills:
      get:
        parameters:
          - {name: filter.customer.billing_address.country_subdivision.postal_code_prefix, in: query, schema: {type: string}}
        responses:
          "200": {description: Done}
arguments: {filter.customer.billing_address.country_code_prefix_F9F98F: N1}
expect:
  query: [[filter.customer.billing_address.country_subdivision.postal_code_prefix, N1]]
  successful: true
