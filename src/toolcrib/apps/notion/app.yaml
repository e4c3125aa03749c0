category: Documents and calendars
toolkit:
  name: Notion
  description: Search, read and write pages as Markdown, and query databases.
  base_url: https://api.notion.com/v1
  headers: {Notion-Version: '2026-03-11'}
  error_from: message
  api_key:
    help: >-
      Create an internal integration at https://www.notion.so/profile/integrations, and copy its secret. Then share
      pages with it, under Connections in each page's menu.
  connect_check: GET /users/me
  oauth_options:
    authorize_url: https://api.notion.com/v1/oauth/authorize
    token_url: https://api.notion.com/v1/oauth/token
    revoke_url: https://api.notion.com/v1/oauth/revoke
    revoke_with: json
    pkce: false
    token_body: json
    client_auth: basic
    parameters: {owner: user}
    token_headers: {Notion-Version: '2026-03-11'}
first_call: NOTION_SEARCH
oauth:
  help: Create a public integration at https://www.notion.so/profile/integrations.
checked_against: "Notion's OpenAPI spec in `@notionhq/notion-mcp-server`, and the types of `@notionhq/client`"
