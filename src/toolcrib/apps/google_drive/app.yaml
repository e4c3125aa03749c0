category: Documents and calendars
toolkit:
  name: Google Drive
  description: Find, read, write, move and share files and documents.
  base_url: https://www.googleapis.com
  error_from: error.message
  connect_check: GET /drive/v3/about?fields=user
  oauth_options:
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    revoke_url: https://oauth2.googleapis.com/revoke
    parameters: {access_type: offline, prompt: consent}
first_call: GOOGLE_DRIVE_LIST_FILES
oauth:
  help: At https://console.cloud.google.com, enable the Google Drive API, set up the consent screen, and create an OAuth
    client of the type Web application.
checked_against: "Google's Discovery document, in `google-api-python-client`"
