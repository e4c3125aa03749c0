toolkits:
  tracker: {base_url: "http://127.0.0.1:8750/graphql", graphql: _schema.graphql}
  sales: {database: "sqlite:///sales.db"}
  signed: {base_url: "http://127.0.0.1:8750", secret: signer}
  desk: {base_url: "http://127.0.0.1:8750/{site}", per_user: true, variables: {site: {}}}
tools:
  total: {toolkit: sales, sql: SELECT sum(amount) AS total FROM orders}
  signedPing: {toolkit: signed, api: GET /ping, redact: [path]}
  tickets: {toolkit: desk, api: "GET /tickets/{owner}", bound: {owner: user_id}}
