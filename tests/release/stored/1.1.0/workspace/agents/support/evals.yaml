# `toolcrib eval` tests that each request leads to its tool. No tool runs.
- {ask: "Where is order 7?", tool: getOrder, arguments: {id: 7}}
- {ask: Please cancel order 8., tool: cancelOrder, arguments: {id: 8}}
