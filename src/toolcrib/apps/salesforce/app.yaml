category: Sales and support
toolkit:
  name: Salesforce
  description: Query and change accounts, contacts, leads, opportunities, cases and any other record.
  base_url: '{instance_url}/services/data/v62.0'
  error_from: "[0] && join(': ', [@[0].errorCode, @[0].message])"
  variables:
    instance_url:
      from_token: instance_url
      allow: ['https://*.my.salesforce.com']
      description: "Your organization's address, such as https://acme.my.salesforce.com."
    login: {default: login, description: 'Where users sign in: login, or test for a sandbox.'}
  connect_check: GET /
  oauth_options:
    authorize_url: https://{login}.salesforce.com/services/oauth2/authorize
    token_url: https://{login}.salesforce.com/services/oauth2/token
    revoke_url: '{instance_url}/services/oauth2/revoke'
    client_auth: body
    scopes: [refresh_token]
first_call: SALESFORCE_LIST_OBJECTS
oauth:
  help: In Setup, create an external client app with OAuth and the scopes api and refresh_token. Salesforce takes http
    only for localhost, so give --redirect-uri http://localhost:8976/callback when you connect by command.
checked_against: The requests of `simple-salesforce`
