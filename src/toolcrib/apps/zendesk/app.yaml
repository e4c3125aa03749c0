category: Sales and support
toolkit:
  name: Zendesk
  description: Search, answer and update support tickets, and look up users and help articles.
  base_url: https://{subdomain}.zendesk.com/api/v2
  variables:
    subdomain:
      description: The first part of your Zendesk address, such as acme for acme.zendesk.com.
  error_from: details || description || error.message || error
  api_key:
    basic: true
    help: Zendesk issues no new API tokens and ends the old ones on 30 April 2027, so prefer OAuth. With a token that you
      have, the user name is your email address followed by /token. As one key, write EMAIL/token:TOKEN.
  connect_check: GET /tickets/count.json
  oauth_options:
    authorize_url: https://{subdomain}.zendesk.com/oauth/authorizations/new
    token_url: https://{subdomain}.zendesk.com/oauth/tokens
    revoke_url: https://{subdomain}.zendesk.com/api/v2/oauth/tokens/current
    revoke_method: DELETE
    revoke_with: header
    client_auth: body
first_call: ZENDESK_GET_CURRENT_USER
oauth:
  help: Add an OAuth client in the Admin Center, under Apps and integrations. Its identifier is the client ID.
full_spec: https://developer.zendesk.com/zendesk/oas.yaml --base-url https://YOUR_SUBDOMAIN.zendesk.com
checked_against: The requests and models of `zenpy`
