# An imported tool, made to read every page.
tools:
  listOrders:
    extends: SHOP_LIST_ORDERS
    description: List all of a customer's orders.
    fixed: {page: 1}
    paginate: {by: link, max_pages: 10}
    mapping: "[].{id: id, state: state}"
    args_fixture: {customer: C-100}
