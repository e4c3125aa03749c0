category: Code and projects
toolkit:
  name: GitLab
  description: Issues, merge requests, files, commits and pipelines.
  base_url: https://gitlab.com/api/v4
  error_from: message || error_description || error
  api_key:
    help: Make a personal access token at https://gitlab.com/-/user_settings/personal_access_tokens, with the scope api,
      or read_api to only read.
  connect_check: GET /user
  oauth_options:
    authorize_url: https://gitlab.com/oauth/authorize
    token_url: https://gitlab.com/oauth/token
    revoke_url: https://gitlab.com/oauth/revoke
    device_url: https://gitlab.com/oauth/authorize_device
    client_auth: body
first_call: GITLAB_GET_CURRENT_USER
oauth:
  help: Add an application at https://gitlab.com/-/user_settings/applications, with the scopes api and read_api.
self_hosted:
  help: For GitLab Self-Managed, give your server, such as https://gitlab.example.com.
full_spec: https://gitlab.com/gitlab-org/gitlab/-/raw/master/doc/api/openapi/openapi_v2.yaml
checked_against: The requests of `python-gitlab`
