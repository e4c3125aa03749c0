tools:
  STRIPE_GET_BALANCE:
    name: Get balance
    description: "Get the account's available and pending balance, in the smallest unit of each currency."
    api: GET /balance
    mapping:
      available: 'available[].{amount: amount, currency: currency}'
      pending: 'pending[].{amount: amount, currency: currency}'
    args_fixture: {}

  STRIPE_SEARCH_CUSTOMERS:
    name: Search customers
    description: Find customers by email address or name, to get their ids.
    api: GET /customers/search?page={cursor}
    parameters:
      - {name: query, required: true, description: 'A search such as email:"ann@example.com" or name~"Ann". New customers
          take up to a minute to show.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      customers: 'data[].{id: id, name: name, email: email, phone: phone, created: created}'
      next_cursor: next_page
    important: true
    args_fixture: {query: 'email:"ann@example.com"'}

  STRIPE_LIST_CUSTOMERS:
    name: List customers
    description: List the customers, newest first.
    api: GET /customers?starting_after={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      customers: 'data[].{id: id, name: name, email: email, phone: phone, created: created}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

  STRIPE_CREATE_CUSTOMER:
    name: Create customer
    description: Create a customer.
    api: POST /customers
    parameters:
      - {name: name, description: The name.}
      - {name: email, description: The email address.}
      - {name: phone, description: The phone number.}
      - {name: description, description: A description.}
      - {name: metadata, type: object, additionalProperties: true, description: Your own keys and text values.}
    sends: {form: {}}
    mapping: {id: id, name: name, email: email, phone: phone, created: created}
    args_fixture: {name: Ann Lee, email: ann@example.com}

  STRIPE_UPDATE_CUSTOMER:
    name: Update customer
    description: Change a customer's details.
    api: POST /customers/{customer}
    parameters:
      - {name: customer, required: true, description: The customer's id.}
      - {name: name, description: The name.}
      - {name: email, description: The email address.}
      - {name: phone, description: The phone number.}
      - {name: description, description: A description.}
      - {name: metadata, type: object, additionalProperties: true, description: Your own keys and text values.}
    sends: {form: {}}
    mapping: {id: id, name: name, email: email, phone: phone, created: created}
    destructive: true
    args_fixture: {customer: cus_NffrFeUfNV2Hib, name: Ann Lee, email: ann@example.com}

  STRIPE_LIST_PAYMENTS:
    name: List payments
    description: List payments, newest first. Amounts are in the smallest unit, and times are Unix times.
    keywords: [charges, transactions]
    api: GET /payment_intents?starting_after={cursor}
    parameters:
      - {name: customer, description: Only those of the customer with this id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      payments: 'data[].{id: id, amount: amount, currency: currency, status: status, customer: customer, description:
        description, created: created}'
      next_cursor: has_more && data[-1].id || `null`
    important: true
    args_fixture: {}

  STRIPE_GET_PAYMENT:
    name: Get payment
    description: Get one payment, with the reason if it failed.
    keywords: [charge, declined]
    api: GET /payment_intents/{payment}
    parameters:
      - {name: payment, required: true, description: "The payment's id, which starts with pi_."}
    mapping:
      id: id
      amount: amount
      currency: currency
      status: status
      customer: customer
      description: description
      created: created
      amount_received: amount_received
      error: last_payment_error.message
    args_fixture: {payment: pi_3MtwBwLkdIwHu7ix}

  STRIPE_CREATE_REFUND:
    name: Create refund
    description: Refund a payment, in full or in part. This cannot be undone.
    keywords: [money back]
    api: POST /refunds
    parameters:
      - {name: payment, required: true, description: "The payment's id, which starts with pi_."}
      - {name: amount, type: integer, description: 'How much to refund, in the smallest unit, such as cents. By default
          all.'}
      - {name: reason, type: string, enum: [duplicate, fraudulent, requested_by_customer], description: Why it is refunded.}
    sends: {form: {payment_intent: '{{ payment }}'}}
    mapping: {id: id, amount: amount, currency: currency, status: status}
    destructive: true
    args_fixture: {payment: pi_3MtwBwLkdIwHu7ix}

  STRIPE_LIST_INVOICES:
    name: List invoices
    description: List invoices, newest first.
    keywords: [unpaid, overdue]
    api: GET /invoices?starting_after={cursor}
    parameters:
      - {name: customer, description: Only those of the customer with this id.}
      - {name: status, type: string, enum: [draft, open, paid, uncollectible, void], description: Only invoices with this
          status. Unpaid ones are open.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      invoices: 'data[].{id: id, number: number, status: status, customer: customer, total: total, amount_due: amount_due,
        currency: currency, due_date: due_date, url: hosted_invoice_url}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

  STRIPE_CREATE_INVOICE:
    name: Create invoice
    description: Create a draft invoice for a customer. Add its lines next, and then send it.
    keywords: [bill]
    api: POST /invoices
    parameters:
      - {name: customer, required: true, description: The customer's id.}
      - {name: days_until_due, type: integer, default: 30, description: The days that the customer has to pay.}
      - {name: currency, description: "The currency's code, such as usd."}
      - {name: description, description: A description.}
    sends: {form: {collection_method: send_invoice}}
    mapping:
      id: id
      number: number
      status: status
      customer: customer
      total: total
      amount_due: amount_due
      currency: currency
      due_date: due_date
      url: hosted_invoice_url
    args_fixture: {customer: cus_NffrFeUfNV2Hib, currency: usd}

  STRIPE_ADD_INVOICE_LINE:
    name: Add invoice line
    description: Add a line to a draft invoice.
    keywords: [item]
    api: POST /invoiceitems
    parameters:
      - {name: customer, required: true, description: The customer's id.}
      - {name: invoice, required: true, description: The invoice's id.}
      - {name: amount, type: integer, required: true, description: 'The amount in the smallest unit: 1500 is 15.00 dollars.'}
      - {name: currency, required: true, description: "The currency's code, such as usd."}
      - {name: description, description: A description.}
    sends: {form: {}}
    mapping: {id: id, amount: amount, currency: currency}
    args_fixture:
      customer: cus_NffrFeUfNV2Hib
      invoice: in_1MtHbELkdIwHu7ix
      amount: 1500
      currency: usd

  STRIPE_SEND_INVOICE:
    name: Send invoice
    description: Finalize an invoice, and email it to the customer.
    api: POST /invoices/{invoice}/send
    parameters:
      - {name: invoice, required: true, description: The invoice's id.}
    mapping:
      id: id
      number: number
      status: status
      customer: customer
      total: total
      amount_due: amount_due
      currency: currency
      due_date: due_date
      url: hosted_invoice_url
    destructive: true
    args_fixture: {invoice: in_1MtHbELkdIwHu7ix}

  STRIPE_VOID_INVOICE:
    name: Void invoice
    description: Void an open invoice, so that it can no longer be paid.
    keywords: [cancel]
    api: POST /invoices/{invoice}/void
    parameters:
      - {name: invoice, required: true, description: The invoice's id.}
    mapping:
      id: id
      number: number
      status: status
      customer: customer
      total: total
      amount_due: amount_due
      currency: currency
      due_date: due_date
      url: hosted_invoice_url
    destructive: true
    args_fixture: {invoice: in_1MtHbELkdIwHu7ix}

  STRIPE_LIST_SUBSCRIPTIONS:
    name: List subscriptions
    description: List subscriptions, newest first.
    api: GET /subscriptions?starting_after={cursor}
    parameters:
      - {name: customer, description: Only those of the customer with this id.}
      - {name: status, type: string, enum: [active, trialing, past_due, unpaid, canceled, all], description: Only those
          with this status. By default all that are not canceled.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      subscriptions: 'data[].{id: id, customer: customer, status: status, current_period_end: current_period_end, cancel_at_period_end:
        cancel_at_period_end, items: items.data[].{price: price.id, amount: price.unit_amount, quantity: quantity}}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

  STRIPE_CREATE_SUBSCRIPTION:
    name: Create subscription
    description: Subscribe a customer to a recurring price. Their saved payment method is charged.
    api: POST /subscriptions
    parameters:
      - {name: customer, required: true, description: The customer's id.}
      - {name: price, required: true, description: The price's id.}
      - {name: quantity, type: integer, default: 1, description: How many.}
    sends: {form: {items: [{price: '{{ price }}', quantity: '{{ quantity }}'}]}}
    mapping:
      id: id
      customer: customer
      status: status
      current_period_end: current_period_end
      cancel_at_period_end: cancel_at_period_end
      items: 'items.data[].{price: price.id, amount: price.unit_amount, quantity: quantity}'
    destructive: true
    args_fixture: {customer: cus_NffrFeUfNV2Hib, price: price_1MoBy5LkdIwHu7ix}

  STRIPE_CANCEL_SUBSCRIPTION:
    name: Cancel subscription
    description: Cancel a subscription at the end of the period that is paid for.
    api: POST /subscriptions/{subscription}
    parameters:
      - {name: subscription, required: true, description: The subscription's id.}
    sends: {form: {cancel_at_period_end: true}}
    mapping:
      id: id
      customer: customer
      status: status
      current_period_end: current_period_end
      cancel_at_period_end: cancel_at_period_end
      items: 'items.data[].{price: price.id, amount: price.unit_amount, quantity: quantity}'
    destructive: true
    args_fixture: {subscription: sub_1MowQVLkdIwHu7ix}

  STRIPE_END_SUBSCRIPTION_NOW:
    name: End subscription now
    description: End a subscription immediately, with no refund.
    api: DELETE /subscriptions/{subscription}
    parameters:
      - {name: subscription, required: true, description: The subscription's id.}
    mapping:
      id: id
      customer: customer
      status: status
      current_period_end: current_period_end
      cancel_at_period_end: cancel_at_period_end
      items: 'items.data[].{price: price.id, amount: price.unit_amount, quantity: quantity}'
    args_fixture: {subscription: sub_1MowQVLkdIwHu7ix}

  STRIPE_LIST_PRODUCTS:
    name: List products
    description: List the products that are on sale.
    api: GET /products?active=true&starting_after={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      products: 'data[].{id: id, name: name, description: description, default_price: default_price}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

  STRIPE_CREATE_PRODUCT:
    name: Create product
    description: Create a product. Give it a price next.
    api: POST /products
    parameters:
      - {name: name, required: true, description: The name that customers see.}
      - {name: description, description: A description.}
    sends: {form: {}}
    mapping: {id: id, name: name}
    args_fixture: {name: Mug}

  STRIPE_LIST_PRICES:
    name: List prices
    description: List the prices with their ids.
    keywords: [plans]
    api: GET /prices?active=true&starting_after={cursor}
    parameters:
      - {name: product, description: Only those of the product with this id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      prices: 'data[].{id: id, product: product, amount: unit_amount, currency: currency, interval: recurring.interval}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

  STRIPE_CREATE_PRICE:
    name: Create price
    description: Create a one-time or recurring price for a product.
    keywords: [plan]
    api: POST /prices
    parameters:
      - {name: product, required: true, description: The product's id.}
      - {name: amount, type: integer, required: true, description: 'The amount in the smallest unit: 1500 is 15.00 dollars.'}
      - {name: currency, required: true, description: "The currency's code, such as usd."}
      - {name: interval, type: string, enum: [day, week, month, year], description: 'For a recurring price: how often
          it is charged.'}
    sends: {form: {unit_amount: '{{ amount }}', recurring: {interval: '{{ interval }}'}}}
    mapping:
      id: id
      product: product
      amount: unit_amount
      currency: currency
      interval: recurring.interval
    args_fixture: {product: prod_NWjs8kKbJWmuuc, amount: 1500, currency: usd}

  STRIPE_CREATE_PAYMENT_LINK:
    name: Create payment link
    description: Create a link to a checkout page on which anyone can pay a price.
    api: POST /payment_links
    parameters:
      - {name: price, required: true, description: The price's id.}
      - {name: quantity, type: integer, default: 1, description: How many.}
    sends: {form: {line_items: [{price: '{{ price }}', quantity: '{{ quantity }}'}]}}
    mapping: {id: id, url: url}
    args_fixture: {price: price_1MoBy5LkdIwHu7ix}

  STRIPE_LIST_DISPUTES:
    name: List disputes
    description: List disputed payments, with the deadline for evidence.
    keywords: [chargebacks]
    api: GET /disputes?starting_after={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      disputes: 'data[].{id: id, amount: amount, currency: currency, reason: reason, status: status, payment: payment_intent,
        due_by: evidence_details.due_by}'
      next_cursor: has_more && data[-1].id || `null`
    args_fixture: {}

triggers:
  STRIPE_PAYMENT_SUCCEEDED:
    name: Payment succeeded
    description: >-
      A payment succeeded. In Stripe, add the trigger's URL as a webhook for payment_intent.succeeded, and give its
      signing secret.
    webhook: {verify: stripe}
    when: type == 'payment_intent.succeeded'
    mapping:
      id: data.object.id
      amount: data.object.amount
      currency: data.object.currency
      customer: data.object.customer
    sample:
      id: evt_1
      type: payment_intent.succeeded
      data: {object: {id: pi_1, amount: 1500, currency: usd, customer: cus_1}}

  STRIPE_CHECKOUT_COMPLETED:
    name: Checkout completed
    description: A customer completed a checkout, such as that of a payment link. In Stripe, add the trigger's URL as a
      webhook for checkout.session.completed, and give its signing secret.
    webhook: {verify: stripe}
    when: type == 'checkout.session.completed'
    mapping:
      id: data.object.id
      amount: data.object.amount_total
      currency: data.object.currency
      payment_status: data.object.payment_status
      email: data.object.customer_details.email
    sample:
      id: evt_1
      type: checkout.session.completed
      data:
        object: {id: cs_1, amount_total: 1500, currency: usd, payment_status: paid, customer_details: {email: ann@example.com}}

  STRIPE_INVOICE_PAYMENT_FAILED:
    name: Invoice payment failed
    description: >-
      The payment of an invoice failed. In Stripe, add the trigger's URL as a webhook for invoice.payment_failed, and
      give its signing secret.
    webhook: {verify: stripe}
    when: type == 'invoice.payment_failed'
    mapping:
      id: data.object.id
      amount_due: data.object.amount_due
      currency: data.object.currency
      customer: data.object.customer
      attempt_count: data.object.attempt_count
    sample:
      id: evt_1
      type: invoice.payment_failed
      data:
        object:
          id: in_1
          amount_due: 1500
          currency: usd
          customer: cus_1
          attempt_count: 1

  STRIPE_SUBSCRIPTION_ENDED:
    name: Subscription ended
    description: >-
      A subscription ended. In Stripe, add the trigger's URL as a webhook for customer.subscription.deleted, and give
      its signing secret.
    webhook: {verify: stripe}
    when: type == 'customer.subscription.deleted'
    mapping: {id: data.object.id, customer: data.object.customer}
    sample:
      id: evt_1
      type: customer.subscription.deleted
      data: {object: {id: sub_1, customer: cus_1}}

  STRIPE_DISPUTE_OPENED:
    name: Dispute opened
    description: >-
      A customer disputed a payment. In Stripe, add the trigger's URL as a webhook for charge.dispute.created, and
      give its signing secret.
    webhook: {verify: stripe}
    when: type == 'charge.dispute.created'
    mapping:
      id: data.object.id
      amount: data.object.amount
      currency: data.object.currency
      reason: data.object.reason
    sample:
      id: evt_1
      type: charge.dispute.created
      data: {object: {id: dp_1, amount: 1500, currency: usd, reason: fraudulent}}
