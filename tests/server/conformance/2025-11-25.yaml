# Expected failures, each with its reason.
server:
  # Toolcrib serves tools only: no resources, prompts or completion.
  - completion-complete
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  # It declares no logging, which the next revision deprecates. A tool reports through progress.
  - logging-set-level
  - tools-call-with-logging
  # A tool cannot ask the client's model or user anything. On this revision that would need a sticky connection.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
