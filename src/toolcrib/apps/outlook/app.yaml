category: Chat and mail
toolkit:
  name: Outlook
  description: Mail and calendar of Microsoft 365 and Outlook.com.
  base_url: https://graph.microsoft.com/v1.0
  error_from: "error && join(': ', [error.code, error.message])"
  variables:
    tenant:
      default: common
      description: "Your directory's id or domain, if the OAuth app serves only that one."
  connect_check: GET /me
  oauth_options:
    authorize_url: https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize
    token_url: https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token
    device_url: https://login.microsoftonline.com/{tenant}/oauth2/v2.0/devicecode
    scopes: [offline_access, User.Read]
    client_auth: body
first_call: OUTLOOK_GET_PROFILE
oauth:
  help: At https://entra.microsoft.com, add an app registration with a Web redirect address, and make a client secret.
    The form takes http only for localhost, so give --redirect-uri http://localhost:8976/callback when you connect by
    command.
full_spec: https://raw.githubusercontent.com/microsoftgraph/msgraph-sdk-powershell/dev/openApiDocs/v1.0/Mail.yml
checked_against: The requests and models of `msgraph-sdk`
