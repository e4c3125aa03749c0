category: Code and projects
toolkit:
  name: GitHub
  description: Issues, pull requests, files, commits and workflow runs.
  base_url: https://api.github.com
  headers: {X-GitHub-Api-Version: '2022-11-28'}
  error_from: "message && join(' ', [message, to_string(errors || '')])"
  api_key:
    help: Make a personal access token at https://github.com/settings/tokens. Give it the scope repo, or for a fine-grained
      token, access to issues, pull requests, contents and actions, and for triggers to webhooks.
  connect_check: GET /user
  oauth_options:
    authorize_url: https://github.com/login/oauth/authorize
    token_url: https://github.com/login/oauth/access_token
    device_url: https://github.com/login/device/code
    client_auth: body
first_call: GITHUB_GET_CURRENT_USER
oauth:
  help: Register an OAuth app at https://github.com/settings/developers.
self_hosted:
  help: For GitHub Enterprise Server, give https://HOST/api/v3.
full_spec: https://raw.githubusercontent.com/github/rest-api-description/main/descriptions/api.github.com/api.github.com.json
checked_against: "GitHub's OpenAPI spec in `@octokit/openapi`, and the payloads in `@octokit/webhooks-examples`"
