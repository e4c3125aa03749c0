tools:
  GMAIL_GET_PROFILE:
    name: Get profile
    description: Get the address of the connected mailbox.
    keywords: [who am I]
    api: GET /users/me/profile
    mapping: {email: emailAddress, messages: messagesTotal}
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {}

  GMAIL_SEARCH_EMAILS:
    name: Search emails
    description: Search the mailbox, or list the inbox. It gives each conversation with a snippet, newest first.
    keywords: [unread, find mail]
    api: GET /users/me/threads?q={query}&maxResults={limit}&pageToken={cursor}
    parameters:
      - {name: query, description: "As in Gmail's search box: from:ann, subject:invoice, is:unread, newer_than:7d, has:attachment."}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping: {threads: 'threads[].{thread_id: id, snippet: html_text(snippet)} || `[]`', next_cursor: nextPageToken}
    important: true
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {query: 'is:unread in:inbox'}

  GMAIL_LIST_EMAIL_IDS:
    name: List email ids
    description: Get only the ids of the single mails that match a query, newest first.
    api: GET /users/me/messages?q={query}&maxResults={limit}&pageToken={cursor}
    parameters:
      - {name: query, description: "As in Gmail's search box: from:ann, subject:invoice, is:unread, newer_than:7d, has:attachment."}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      messages: 'messages[].{id: id, thread_id: threadId} || `[]`'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {query: 'is:unread in:inbox'}

  GMAIL_GET_THREAD:
    name: Get thread
    description: Read a whole conversation, with the text of each mail.
    api: GET /users/me/threads/{thread_id}
    parameters:
      - {name: thread_id, required: true, description: The conversation's id.}
    mapping:
      messages: >-
        messages[].{id: id, thread_id: threadId, labels: labelIds, from: (payload.headers[?lower(name) ==
        'from'].value)[0], to: (payload.headers[?lower(name) == 'to'].value)[0], cc: (payload.headers[?lower(name) ==
        'cc'].value)[0], subject: (payload.headers[?lower(name) == 'subject'].value)[0], date:
        (payload.headers[?lower(name) == 'date'].value)[0], reply_header: (payload.headers[?lower(name) ==
        'message-id'].value)[0], text: mail_text(payload), attachments: mail_parts(payload)[?filename].{id:
        body.attachmentId, name: filename, size: body.size}}
    important: true
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {thread_id: '18c2f0a1b2c3d4e5'}

  GMAIL_GET_EMAIL:
    name: Get email
    description: Read one mail as text, with its sender, subject and attachments.
    api: GET /users/me/messages/{message_id}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
    mapping:
      id: id
      thread_id: threadId
      labels: labelIds
      from: "(payload.headers[?lower(name) == 'from'].value)[0]"
      to: "(payload.headers[?lower(name) == 'to'].value)[0]"
      cc: "(payload.headers[?lower(name) == 'cc'].value)[0]"
      subject: "(payload.headers[?lower(name) == 'subject'].value)[0]"
      date: "(payload.headers[?lower(name) == 'date'].value)[0]"
      reply_header: "(payload.headers[?lower(name) == 'message-id'].value)[0]"
      text: mail_text(payload)
      attachments: 'mail_parts(payload)[?filename].{id: body.attachmentId, name: filename, size: body.size}'
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {message_id: '18c2f0a1b2c3d4e6'}

  GMAIL_GET_ATTACHMENT:
    name: Get attachment
    description: "Download a mail's attachment. A text file comes as text, and any other as URL-safe base64."
    api: GET /users/me/messages/{message_id}/attachments/{attachment_id}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: attachment_id, required: true, description: "The attachment's id, from reading the mail."}
    mapping:
      size: size
      text: from_base64(data)
      base64: '!from_base64(data) && data || `null`'
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {message_id: '18c2f0a1b2c3d4e6', attachment_id: ANGjdJ8}

  GMAIL_SEND_EMAIL:
    name: Send email
    description: Send a new email.
    keywords: [write mail]
    api: POST /users/me/messages/send
    parameters:
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: subject, required: true, description: The subject.}
      - {name: body, required: true, description: The text of the mail.}
      - {name: cc, type: [string, array], items: {type: string}, description: Addresses to copy.}
      - {name: bcc, type: [string, array], items: {type: string}, description: Addresses to copy unseen.}
      - {name: html, type: boolean, description: The body is HTML.}
    sends:
      json: {raw: '{{ mail({to: to, cc: cc, bcc: bcc, subject: subject, body: body, html: html}) }}'}
    mapping: {id: id, thread_id: threadId}
    important: true
    scopes: ['https://www.googleapis.com/auth/gmail.send']
    args_fixture: {to: [ann@example.com], subject: Lunch on Friday, body: 'Shall we meet at noon?'}

  GMAIL_REPLY_TO_EMAIL:
    name: Reply to email
    description: Reply to an email within its conversation. Read the mail first.
    keywords: [answer]
    api: POST /users/me/messages/send
    parameters:
      - {name: thread_id, required: true, description: The conversation's id.}
      - {name: in_reply_to, required: true, description: The reply_header of the mail that you answer.}
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: subject, required: true, description: "The conversation's subject. With another one, Gmail starts a new
          conversation."}
      - {name: body, required: true, description: The text of the mail.}
      - {name: cc, type: [string, array], items: {type: string}, description: Addresses to copy.}
      - {name: bcc, type: [string, array], items: {type: string}, description: Addresses to copy unseen.}
      - {name: html, type: boolean, description: The body is HTML.}
    sends:
      json:
        raw: '{{ mail({to: to, cc: cc, bcc: bcc, subject: subject, body: body, html: html, in_reply_to: in_reply_to, references:
          in_reply_to}) }}'
        threadId: '{{ thread_id }}'
    mapping: {id: id, thread_id: threadId}
    scopes: ['https://www.googleapis.com/auth/gmail.send']
    args_fixture:
      thread_id: '18c2f0a1b2c3d4e5'
      in_reply_to: <abc@example.com>
      to: [ann@example.com]
      subject: 'Re: Lunch on Friday'
      body: Shall we meet at noon?

  GMAIL_CREATE_DRAFT:
    name: Create draft
    description: Save an email as a draft, without sending it.
    api: POST /users/me/drafts
    parameters:
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: subject, required: true, description: The subject.}
      - {name: body, required: true, description: The text of the mail.}
      - {name: cc, type: [string, array], items: {type: string}, description: Addresses to copy.}
      - {name: bcc, type: [string, array], items: {type: string}, description: Addresses to copy unseen.}
      - {name: html, type: boolean, description: The body is HTML.}
    sends:
      json:
        message: {raw: '{{ mail({to: to, cc: cc, bcc: bcc, subject: subject, body: body, html: html}) }}'}
    mapping: {draft_id: id, message_id: message.id}
    scopes: ['https://www.googleapis.com/auth/gmail.compose']
    args_fixture: {to: [ann@example.com], subject: Lunch on Friday, body: 'Shall we meet at noon?'}

  GMAIL_LIST_DRAFTS:
    name: List drafts
    description: List the drafts with their ids.
    api: GET /users/me/drafts?maxResults={limit}&pageToken={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      drafts: 'drafts[].{draft_id: id, message_id: message.id} || `[]`'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {}

  GMAIL_SEND_DRAFT:
    name: Send draft
    description: Send a draft that was saved earlier.
    api: POST /users/me/drafts/send
    parameters:
      - {name: draft_id, required: true, description: The draft's id.}
    sends: {json: {id: '{{ draft_id }}'}}
    mapping: {id: id, thread_id: threadId}
    scopes: ['https://www.googleapis.com/auth/gmail.compose']
    args_fixture: {draft_id: r-123456}

  GMAIL_LIST_LABELS:
    name: List labels
    description: List the labels with their ids.
    keywords: [folders]
    api: GET /users/me/labels
    mapping: {labels: 'labels[].{id: id, name: name}'}
    scopes: ['https://www.googleapis.com/auth/gmail.readonly']
    args_fixture: {}

  GMAIL_CREATE_LABEL:
    name: Create label
    description: Create a label.
    api: POST /users/me/labels
    parameters:
      - {name: name, required: true, description: The label's name.}
    mapping: {id: id, name: name}
    scopes: ['https://www.googleapis.com/auth/gmail.modify']
    args_fixture: {name: Receipts}

  GMAIL_LABEL_THREAD:
    name: Label thread
    description: Archive a conversation, star it, mark it as read or unread, or change its labels.
    keywords: [email]
    api: POST /users/me/threads/{thread_id}/modify
    parameters:
      - {name: thread_id, required: true, description: The conversation's id.}
      - {name: add, type: array, items: {type: string}, description: 'The ids of labels to add, such as STARRED or UNREAD.'}
      - {name: remove, type: array, items: {type: string}, description: 'The ids of labels to remove. Removing UNREAD
          marks it as read, and removing INBOX archives it.'}
    sends: {json: {addLabelIds: '{{ add }}', removeLabelIds: '{{ remove }}'}}
    mapping: {thread_id: id}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/gmail.modify']
    args_fixture: {thread_id: '18c2f0a1b2c3d4e5', add: [STARRED]}

  GMAIL_TRASH_THREAD:
    name: Trash thread
    description: Move a conversation to the trash.
    keywords: [delete email]
    api: POST /users/me/threads/{thread_id}/trash
    parameters:
      - {name: thread_id, required: true, description: The conversation's id.}
    mapping: {thread_id: id}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/gmail.modify']
    args_fixture: {thread_id: '18c2f0a1b2c3d4e5'}

triggers:
  GMAIL_EMAIL_RECEIVED:
    name: Email received
    description: A mail arrived. The event has its id, with which the mail can be read.
    parameters:
      - {name: query, description: 'A Gmail search that the mail must match. By default in:inbox.'}
    poll:
      tool: GMAIL_LIST_EMAIL_IDS
      arguments:
        query: "{{ args.query || 'in:inbox' }} after:{{ since_unix }}"
        limit: 100
        cursor: '{{ page_token }}'
      every: '1m'
      items: messages
      next_page: next_cursor
      newest_first: true
    sample: {messages: [{id: '18c2f0a1b2c3d4e6', thread_id: '18c2f0a1b2c3d4e5'}]}
