tools:
  ZENDESK_GET_CURRENT_USER:
    name: Get current user
    description: Get the connected Zendesk agent.
    keywords: [who am I]
    api: GET /users/me.json
    mapping: 'user.{id: id, name: name, email: email, role: role, organization_id: organization_id}'
    scopes: [read]
    args_fixture: {}

  ZENDESK_SEARCH_TICKETS:
    name: Search tickets
    description: Search or list tickets by words, status, assignee or requester, newest first.
    keywords: [open, unsolved]
    api: GET /search.json?sort_by=created_at&sort_order=desc&per_page={limit}
    parameters:
      - {name: query, required: true, description: 'Words, with filters such as status:open, priority:high, assignee:me,
          requester:ann@example.com or created>2026-01-31.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    sends: {query: {query: '{{ query }} type:ticket'}}
    mapping:
      tickets: 'results[].{id: id, subject: subject, status: status, priority: priority, requester_id: requester_id, assignee_id:
        assignee_id, group_id: group_id, tags: tags, updated_at: updated_at}'
      total: count
    important: true
    scopes: [read]
    args_fixture: {query: status<solved printer}

  ZENDESK_GET_TICKET:
    name: Get ticket
    description: Read one ticket with its first message.
    api: GET /tickets/{ticket_id}.json
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
    mapping: 'ticket.{id: id, subject: subject, status: status, priority: priority, requester_id: requester_id, assignee_id:
      assignee_id, group_id: group_id, tags: tags, updated_at: updated_at, description: description, type: type, organization_id:
      organization_id, created_at: created_at}'
    scopes: [read]
    args_fixture: {ticket_id: 35436}

  ZENDESK_LIST_COMMENTS:
    name: List comments
    description: "Read a ticket's conversation, oldest first."
    api: GET /tickets/{ticket_id}/comments.json?page[size]={limit}&page[after]={cursor}
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      comments: 'comments[].{id: id, author_id: author_id, public: public, body: body, created_at: created_at, attachments:
        attachments[].file_name}'
      next_cursor: meta.has_more && meta.after_cursor || `null`
    scopes: [read]
    args_fixture: {ticket_id: 35436}

  ZENDESK_CREATE_TICKET:
    name: Create ticket
    description: Open a support ticket.
    api: POST /tickets.json
    parameters:
      - {name: subject, required: true, description: The subject.}
      - {name: priority, type: string, enum: [low, normal, high, urgent], description: The priority.}
      - {name: assignee_id, type: integer, description: The id of the agent to assign.}
      - {name: group_id, type: integer, description: The id of the group to assign.}
      - {name: tags, type: array, items: {type: string}, description: The tags.}
      - {name: body, required: true, description: The text.}
      - {name: requester_email, description: The customer's email address. By default the connected user is the requester.}
      - {name: requester_name, description: The customer's name. It is needed if they are new.}
    sends:
      json:
        ticket:
          subject: '{{ subject }}'
          priority: '{{ priority }}'
          assignee_id: '{{ assignee_id }}'
          group_id: '{{ group_id }}'
          tags: '{{ tags }}'
          comment: {body: '{{ body }}'}
          requester: {email: '{{ requester_email }}', name: '{{ requester_name }}'}
    mapping: 'ticket.{id: id, subject: subject, status: status, priority: priority, requester_id: requester_id, assignee_id:
      assignee_id, group_id: group_id, tags: tags, updated_at: updated_at}'
    important: true
    scopes: ['tickets:write']
    args_fixture: {subject: The printer is on fire, tags: [vip], body: We are on our way.}

  ZENDESK_REPLY_TO_TICKET:
    name: Reply to ticket
    description: Send a public reply to the customer of a ticket.
    keywords: [answer, respond]
    api: PUT /tickets/{ticket_id}.json
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
      - {name: body, required: true, description: The text.}
      - {name: status, type: string, enum: [open, pending, hold, solved], description: The new status.}
    sends:
      json: {ticket: {comment: {public: true, body: '{{ body }}'}, status: '{{ status }}'}}
    mapping: 'ticket.{id: id, status: status}'
    destructive: false
    idempotent: false
    important: true
    scopes: ['tickets:write']
    args_fixture: {ticket_id: 35436, body: We are on our way.}

  ZENDESK_ADD_INTERNAL_NOTE:
    name: Add internal note
    description: Add a private note to a ticket, which only agents see.
    api: PUT /tickets/{ticket_id}.json
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
      - {name: body, required: true, description: The text.}
    sends: {json: {ticket: {comment: {public: false, body: '{{ body }}'}}}}
    mapping: 'ticket.{id: id, status: status}'
    destructive: false
    idempotent: false
    scopes: ['tickets:write']
    args_fixture: {ticket_id: 35436, body: We are on our way.}

  ZENDESK_UPDATE_TICKET:
    name: Update ticket
    description: 'Solve, assign or escalate a ticket: change its status, priority, assignee or group.'
    keywords: [close]
    api: PUT /tickets/{ticket_id}.json
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
      - {name: status, type: string, enum: [open, pending, hold, solved], description: The new status.}
      - {name: priority, type: string, enum: [low, normal, high, urgent], description: The priority.}
      - {name: assignee_id, type: integer, description: The id of the agent to assign.}
      - {name: group_id, type: integer, description: The id of the group to assign.}
      - {name: subject, description: The subject.}
    sends:
      json:
        ticket:
          status: '{{ status }}'
          priority: '{{ priority }}'
          assignee_id: '{{ assignee_id }}'
          group_id: '{{ group_id }}'
          subject: '{{ subject }}'
    mapping: 'ticket.{id: id, subject: subject, status: status, priority: priority, requester_id: requester_id, assignee_id:
      assignee_id, group_id: group_id, tags: tags, updated_at: updated_at}'
    scopes: ['tickets:write']
    args_fixture: {ticket_id: 35436, subject: The printer is on fire}

  ZENDESK_ADD_TAGS:
    name: Add tags
    description: Add tags to a ticket. Its present tags stay.
    api: PUT /tickets/{ticket_id}/tags.json
    parameters:
      - {name: ticket_id, type: integer, required: true, description: The ticket's number.}
      - {name: tags, type: array, items: {type: string}, required: true, description: The tags.}
    mapping: {tags: tags}
    destructive: false
    scopes: ['tickets:write']
    args_fixture: {ticket_id: 35436, tags: [vip]}

  ZENDESK_SEARCH_USERS:
    name: Search users
    description: Find customers and agents by name or email address, to get their ids.
    api: GET /users/search.json
    parameters:
      - {name: query, required: true, description: 'A name, or a part of one, or an email address.'}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      users: 'users[].{id: id, name: name, email: email, role: role, organization_id: organization_id}'
    scopes: [read]
    args_fixture: {query: ann@example.com}

  ZENDESK_GET_USER:
    name: Get user
    description: Get a customer or an agent by id.
    api: GET /users/{user_id}.json
    parameters:
      - {name: user_id, type: integer, required: true, description: The user's id.}
    mapping: 'user.{id: id, name: name, email: email, role: role, organization_id: organization_id, phone: phone, time_zone:
      time_zone, notes: notes}'
    scopes: [read]
    args_fixture: {user_id: 9873843}

  ZENDESK_CREATE_USER:
    name: Create user
    description: Create a customer.
    api: POST /users.json
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: email, required: true, description: The email address.}
    sends: {json: {user: {name: '{{ name }}', email: '{{ email }}'}}}
    mapping: 'user.{id: id, name: name, email: email, role: role, organization_id: organization_id}'
    scopes: ['users:write']
    args_fixture: {name: Ann Lee, email: ann@example.com}

  ZENDESK_SEARCH_ORGANIZATIONS:
    name: Search organizations
    description: Find organizations by name.
    keywords: [company]
    api: GET /search.json?per_page=20
    parameters:
      - {name: query, required: true, description: 'A word of the name, or its start followed by *.'}
    sends: {query: {query: '{{ query }} type:organization'}}
    mapping: {organizations: 'results[].{id: id, name: name, domain_names: domain_names}'}
    scopes: [read]
    args_fixture: {query: Acme}

  ZENDESK_LIST_GROUPS:
    name: List groups
    description: List the groups of agents, with their ids.
    keywords: [teams]
    api: GET /groups.json?page[size]={limit}&page[after]={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      groups: 'groups[].{id: id, name: name}'
      next_cursor: meta.has_more && meta.after_cursor || `null`
    scopes: [read]
    args_fixture: {}

  ZENDESK_SEARCH_ARTICLES:
    name: Search articles
    description: Search the help center, and get the text of the best articles.
    keywords: [knowledge base, FAQ]
    api: GET /help_center/articles/search.json?per_page=5
    parameters:
      - {name: query, required: true, description: Words to look for.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {articles: 'results[].{id: id, title: title, url: html_url, text: html_text(body)}'}
    scopes: [read]
    args_fixture: {query: reset password}

triggers:
  ZENDESK_TICKET_CREATED:
    name: Ticket created
    description: A ticket was created.
    poll:
      tool: ZENDESK_SEARCH_TICKETS
      arguments: {query: created>24hours, limit: 100, page: '{{ page }}'}
      every: '2m'
      items: tickets
      max_pages: 10
      newest_first: true
    sample:
      tickets:
        - id: 35436
          subject: The printer is on fire
          status: new
          updated_at: '2026-01-05T10:00:00Z'

  ZENDESK_TICKET_UPDATED:
    name: Ticket updated
    description: A ticket was created or changed.
    poll:
      tool: ZENDESK_SEARCH_TICKETS
      arguments: {query: updated>24hours, limit: 100, page: '{{ page }}'}
      every: '2m'
      items: tickets
      max_pages: 10
      changed: updated_at
    sample:
      tickets:
        - id: 35436
          subject: The printer is on fire
          status: new
          updated_at: '2026-01-05T10:00:00Z'
