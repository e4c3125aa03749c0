"""The types of secret, each with its field that is asked for unseen."""

HIDDEN_FIELDS = {
    "api-key": "value",
    "key-value": "values",
    "bearer": "value",
    "basic": "password",
    "client-credentials": "client_secret",
    "oauth-app": "client_secret",
    "login": "values",
}
