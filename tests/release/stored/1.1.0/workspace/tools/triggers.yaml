triggers: {pinged: {webhook: {verify: bearer}}}
