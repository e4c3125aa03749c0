category: Chat and mail
toolkit:
  name: Twilio
  description: Send SMS and WhatsApp messages, make calls, and read their logs.
  base_url: https://api.twilio.com/2010-04-01/Accounts/{account_sid}
  variables: {account_sid: {description: 'Your Account SID, which starts with AC.'}}
  error_from: "message && join(' ', [message, to_string(code)])"
  api_key:
    basic: true
    help: Create an API key at https://console.twilio.com. Its SID is the user name and its secret is the password. As
      one key, write SID:SECRET. The Account SID and auth token work too.
  connect_check: GET /Messages.json?PageSize=1
first_call: TWILIO_LIST_PHONE_NUMBERS
full_spec: https://raw.githubusercontent.com/twilio/twilio-oai/main/spec/json/twilio_api_v2010.json
checked_against: The requests and models of the `twilio` package
