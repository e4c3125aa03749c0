category: Chat and mail
toolkit:
  name: Slack
  description: Send, read and search messages, and manage channels.
  base_url: https://slack.com/api
  fails_when: ok == `false`
  error_from: "needed && join(' ', [error, needed]) || error"
  api_key:
    help: Create an app at https://api.slack.com/apps, give it the scopes of the tools under OAuth & Permissions, install
      it, and copy its token. A bot has channels:manage and channels:join in place of channels:write, must be in a channel
      to read it, and cannot search.
  connect_check: POST /auth.test
  oauth_options:
    authorize_url: https://slack.com/oauth/v2/authorize
    token_url: https://slack.com/api/oauth.v2.access
    revoke_url: https://slack.com/api/auth.revoke
    revoke_with: header
    pkce: false
    scope_separator: ','
    rename: {scope: user_scope}
    token_path: authed_user.access_token
    rejected_when: "contains(['token_expired', 'token_revoked', 'invalid_auth'], error)"
first_call: SLACK_GET_CURRENT_USER
oauth:
  help: Create an app at https://api.slack.com/apps, and add a redirect URL under OAuth & Permissions. Slack wants an
    https address, so connect through a server or give --redirect-uri. The tools then act as the person who signs in.
full_spec: https://raw.githubusercontent.com/slackapi/slack-api-specs/master/web-api/slack_web_openapi_v2.json
checked_against: "The requests of `slack-sdk`, and the replies in Slack's OpenAPI spec"
