toolkits:
  personal: {base_url: "http://127.0.0.1:8750", per_user: true}
tools:
  whoami: {toolkit: personal, api: GET /me}
