category: Sales and support
toolkit:
  name: Stripe
  description: Customers, payments, refunds, invoices, subscriptions and payment links.
  base_url: https://api.stripe.com/v1
  headers: {Stripe-Version: '2023-08-16'}
  error_from: error.message
  api_key:
    help: Create a restricted key at https://dashboard.stripe.com/apikeys, with only the permissions that the agent needs.
      Start with a test key.
  connect_check: GET /balance
first_call: STRIPE_GET_BALANCE
full_spec: https://raw.githubusercontent.com/stripe/openapi/master/openapi/spec3.json
checked_against: "Stripe's OpenAPI spec, for the API version that the app pins"
