category: Documents and calendars
toolkit:
  name: Google Calendar
  description: List, create and move events, and find free time.
  base_url: https://www.googleapis.com/calendar/v3
  error_from: error.message
  connect_check: GET /users/me/calendarList
  oauth_options:
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    revoke_url: https://oauth2.googleapis.com/revoke
    parameters: {access_type: offline, prompt: consent}
first_call: GOOGLE_CALENDAR_LIST_CALENDARS
oauth:
  help: At https://console.cloud.google.com, enable the Google Calendar API, set up the consent screen, and create an
    OAuth client of the type Web application.
checked_against: "Google's Discovery document, in `google-api-python-client`"
