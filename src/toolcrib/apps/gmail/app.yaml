category: Chat and mail
toolkit:
  name: Gmail
  description: Search, read, send, draft and label mail.
  base_url: https://gmail.googleapis.com/gmail/v1
  error_from: error.message
  connect_check: GET /users/me/profile
  oauth_options:
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    revoke_url: https://oauth2.googleapis.com/revoke
    parameters: {access_type: offline, prompt: consent}
first_call: GMAIL_GET_PROFILE
oauth:
  help: At https://console.cloud.google.com, enable the Gmail API, set up the consent screen, and create an OAuth client
    of the type Web application.
checked_against: "Google's Discovery document, in `google-api-python-client`"
