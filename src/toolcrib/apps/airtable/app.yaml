category: Documents and calendars
toolkit:
  name: Airtable
  description: Find, create and update records, and manage tables and fields.
  base_url: https://api.airtable.com/v0
  error_from: "error.message && join(': ', [error.type, error.message]) || error"
  api_key:
    help: Make a personal access token at https://airtable.com/create/tokens. Give it the scopes for records, comments
      and base schemas, and access to your bases.
  connect_check: GET /meta/whoami
  oauth_options:
    authorize_url: https://airtable.com/oauth2/v1/authorize
    token_url: https://airtable.com/oauth2/v1/token
    client_auth: basic
first_call: AIRTABLE_LIST_BASES
oauth:
  help: Register an OAuth integration at https://airtable.com/create/oauth, with the scopes of the tools, and generate
    a client secret.
checked_against: The requests and models of `pyairtable`
