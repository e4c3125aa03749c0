toolkits: {notes: {mcp: {command: [no-such-program]}}}
