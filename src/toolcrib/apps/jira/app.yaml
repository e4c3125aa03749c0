category: Code and projects
toolkit:
  name: Jira
  description: Search, create, assign and move issues, with comments and work logs.
  base_url: https://{site}.atlassian.net/rest/api/2
  variables:
    site:
      description: The first part of your Jira address, such as acme for acme.atlassian.net.
  error_from: errorMessages[0] || errors || message
  api_key:
    basic: true
    help: Make an API token without scopes at https://id.atlassian.com/manage-profile/security/api-tokens. Your email address is the
      user name and the token is the password. As one key, write EMAIL:TOKEN.
  connect_check: GET /myself
first_call: JIRA_GET_CURRENT_USER
oauth:
  help: Create an OAuth 2.0 integration at https://developer.atlassian.com/console/myapps, with the Jira scopes read:jira-work,
    write:jira-work and read:jira-user.
  toolkit:
    base_url: https://api.atlassian.com/ex/jira/{cloud_id}/rest/api/2
    api_key: null
    variables:
      site: null
      cloud_id: {from_request: GET /oauth/token/accessible-resources, path: '[0].id'}
    oauth_options:
      authorize_url: https://auth.atlassian.com/authorize
      token_url: https://auth.atlassian.com/oauth/token
      pkce: false
      token_body: json
      client_auth: body
      scopes: [offline_access]
      parameters: {audience: api.atlassian.com, prompt: consent}
self_hosted:
  help: For Jira Data Center, give your server, such as https://jira.example.com. Connect with a personal access token.
  toolkit:
    api_key: {basic: null, help: 'Make a personal access token in Jira, under your profile.'}
  tools:
    JIRA_SEARCH_ISSUES:
      api: GET /search?fields=summary,status,issuetype,priority,assignee,updated&maxResults={limit}&startAt={offset}
      parameters:
        - {name: jql, required: true, description: 'A JQL query with at least one condition, such as assignee = currentUser()
            or text ~ "logo".'}
        - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
        - {name: offset, type: integer, description: How many to skip.}
      mapping:
        issues: 'issues[].{key: key, summary: fields.summary, status: fields.status.name, type: fields.issuetype.name,
          priority: fields.priority.name, assignee: fields.assignee.displayName, updated: fields.updated}'
        total: total
        next_cursor: null
    JIRA_SEARCH_USERS:
      api: GET /user/search?username={query}&maxResults={limit}
      parameters:
        - {name: query, required: true, description: Part of a name or an email address.}
        - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return.}
      mapping: {users: '[].{id: name, name: displayName, email: emailAddress, active: active}'}
    JIRA_ASSIGN_ISSUE: {sends: {json: {accountId: null, name: '{{ user_id }}'}}}
    JIRA_GET_CURRENT_USER: {mapping: {id: name}}
  triggers:
    JIRA_ISSUE_CREATED: {poll: {arguments: {cursor: null, offset: '{{ offset }}'}, next_page: null}}
    JIRA_ISSUE_UPDATED: {poll: {arguments: {cursor: null, offset: '{{ offset }}'}, next_page: null}}
full_spec: https://developer.atlassian.com/cloud/jira/platform/swagger.v3.json --base-url https://YOUR_SITE.atlassian.net
checked_against: The requests of the `jira` package, and for Data Center the paths and query parameters in a community
  spec of Jira 7.6
