category: Code and projects
toolkit:
  name: Linear
  description: Issues, comments, projects, cycles and teams.
  base_url: https://api.linear.app/graphql
  api_key:
    header: Authorization
    help: Make a personal API key in Linear under Settings, Security & access.
  connect_check: {api: POST /, json: {query: '{ viewer { id } }'}}
  oauth_options:
    authorize_url: https://linear.app/oauth/authorize
    token_url: https://api.linear.app/oauth/token
    revoke_url: https://api.linear.app/oauth/revoke
    scope_separator: ','
    client_auth: body
first_call: LINEAR_GET_CURRENT_USER
oauth:
  help: Create an OAuth application at https://linear.app/settings/api/applications/new.
full_spec: https://api.linear.app/graphql --graphql
checked_against: Linear's GraphQL schema
