# This file is yours. What you write here changes the app's copy, and stays when you add the app again.
toolkits:
  twilio:
    secret: twilio
# tools:
#   TWILIO_GET_USAGE:
#     extends: TWILIO_GET_USAGE
#     enabled: false
