# The request runs first, and the handler gets its reply.
tools:
  giveVoucher:
    toolkit: shop
    description: Give the customer of an order a voucher for a tenth of its total.
    parameters: [{name: id, type: integer, description: The order's number., required: true}]
    api: GET /orders/{id}
    handler: _vouchers.py:give
    options: {share: 0.1}
    args_fixture: {id: 7}
