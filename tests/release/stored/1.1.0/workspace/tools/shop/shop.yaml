# One tool for each operation of _openapi.json. `toolcrib demo --shop` starts the API.
toolkits:
  shop:
    openapi: _openapi.json
    base_url: http://127.0.0.1:8750
