log_retention_days: 36500
event_retention_days: 36500
approval_minutes: 50000000
environments: {staging: {toolkits: {personal: {headers: {X-Stage: trial}}}}}
