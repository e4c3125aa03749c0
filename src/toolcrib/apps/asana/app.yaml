category: Code and projects
toolkit:
  name: Asana
  description: Tasks, subtasks, comments, projects and sections.
  base_url: https://app.asana.com/api/1.0
  error_from: errors[0].message
  api_key: {help: 'Make a personal access token at https://app.asana.com/0/my-apps.'}
  connect_check: GET /users/me
  oauth_options:
    authorize_url: https://app.asana.com/-/oauth_authorize
    token_url: https://app.asana.com/-/oauth_token
    revoke_url: https://app.asana.com/-/oauth_revoke
    client_auth: body
first_call: ASANA_GET_CURRENT_USER
oauth:
  help: Create an app at https://app.asana.com/0/my-apps, allow it the scopes of the tools, and under Manage distribution
    make it available to your workspace. Asana may refuse to list sections for such an app. A personal access token can.
full_spec: https://raw.githubusercontent.com/Asana/openapi/master/defs/asana_oas.yaml
checked_against: The requests of the `asana` package
