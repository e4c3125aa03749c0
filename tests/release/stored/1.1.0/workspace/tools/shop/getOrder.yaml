# One request, written by hand. `mapping` keeps the part of the reply that a model needs.
tools:
  getOrder:
    toolkit: shop
    description: Look up one order by its number.
    parameters: [{name: id, type: integer, description: The order's number., required: true}]
    api: GET /orders/{id}
    mapping: {state: state, total: amount.gross, skus: "lines[].sku"}
    status_messages: ["Looking up order {{ args.id }}"]
    args_fixture: {id: 7}
