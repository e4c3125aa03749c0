category: Documents and calendars
toolkit:
  name: Google Sheets
  description: Read, append and update rows, and manage the tabs of a spreadsheet.
  base_url: https://sheets.googleapis.com/v4
  origins: [https://www.googleapis.com]
  error_from: error.message
  connect_check: {api: GET /spreadsheets/none, status: 404}
  oauth_options:
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    revoke_url: https://oauth2.googleapis.com/revoke
    parameters: {access_type: offline, prompt: consent}
first_call: GOOGLE_SHEETS_SEARCH_SPREADSHEETS
oauth:
  help: At https://console.cloud.google.com, enable the Google Sheets API and the Google Drive API, set up the consent screen, and create an OAuth
    client of the type Web application.
checked_against: "Google's Discovery document, in `google-api-python-client`"
