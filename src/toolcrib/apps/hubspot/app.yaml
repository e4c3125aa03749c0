category: Sales and support
toolkit:
  name: HubSpot
  description: Contacts, companies, deals and notes in the CRM.
  base_url: https://api.hubapi.com
  error_from: message
  api_key:
    help: >-
      In HubSpot's settings, create a private app with the scopes to read and write contacts, companies and deals, and
      to read owners. Copy its access token.
  connect_check: GET /account-info/v3/details
  oauth_options:
    authorize_url: https://app.hubspot.com/oauth/authorize
    token_url: https://api.hubapi.com/oauth/2026-03/token
    pkce: false
    client_auth: body
    scopes: [oauth]
first_call: HUBSPOT_LIST_OWNERS
oauth:
  help: Create an app with OAuth at https://developers.hubspot.com, and require exactly the scopes of the tools.
checked_against: The requests and models of `hubspot-api-client`
