tools:
  OUTLOOK_GET_PROFILE:
    name: Get profile
    description: Get the name and address of the connected user.
    keywords: [who am I]
    api: GET /me
    mapping: {name: displayName, email: mail || userPrincipalName}
    scopes: [User.Read]
    args_fixture: {}

  OUTLOOK_LIST_EMAILS:
    name: List emails
    description: List the mail in the inbox or another folder, newest first.
    keywords: [unread]
    api: GET /me/mailFolders/{folder}/messages?$select=subject,from,receivedDateTime,isRead,bodyPreview,hasAttachments&$orderby=receivedDateTime%20desc&$top={limit}&$skip={offset}
    parameters:
      - {name: folder, default: inbox, required: true, description: "A folder's id, or inbox, sentitems, drafts, archive
          or deleteditems."}
      - {name: unread, type: boolean, description: Only unread mail.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: offset, type: integer, description: How many to skip.}
    sends:
      query:
        $filter: "{{ unread && 'receivedDateTime ge 1900-01-01T00:00:00Z and isRead eq false' || `null` }}"
    mapping:
      messages: 'value[].{id: id, subject: subject, from: from.emailAddress.address, received_at: receivedDateTime, is_read:
        isRead, has_attachments: hasAttachments, preview: bodyPreview}'
      has_more: '"@odata.nextLink" != `null`'
    important: true
    scopes: [Mail.Read]
    args_fixture: {folder: inbox}

  OUTLOOK_SEARCH_EMAILS:
    name: Search emails
    description: Search all mail by words, sender or subject.
    keywords: [find]
    api: GET /me/messages?$select=subject,from,receivedDateTime,isRead,bodyPreview,hasAttachments&$top={limit}
    parameters:
      - {name: query, required: true, description: 'Words, with filters such as from:ann, subject:invoice or hasAttachments:true.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
    sends: {query: {$search: '"{{ join(''\"'', split(query, ''"'')) }}"'}}
    mapping:
      messages: 'value[].{id: id, subject: subject, from: from.emailAddress.address, received_at: receivedDateTime, is_read:
        isRead, has_attachments: hasAttachments, preview: bodyPreview}'
      has_more: '"@odata.nextLink" != `null`'
    scopes: [Mail.Read]
    args_fixture: {query: 'from:ann invoice'}

  OUTLOOK_GET_EMAIL:
    name: Get email
    description: Read one mail as text.
    api: GET /me/messages/{message_id}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
    headers: {Prefer: outlook.body-content-type="text"}
    mapping:
      id: id
      subject: subject
      from: from.emailAddress.address
      received_at: receivedDateTime
      is_read: isRead
      has_attachments: hasAttachments
      to: toRecipients[].emailAddress.address
      cc: ccRecipients[].emailAddress.address
      text: body.content
      url: webLink
    scopes: [Mail.Read]
    args_fixture: {message_id: AAMkAGI2}

  OUTLOOK_LIST_ATTACHMENTS:
    name: List attachments
    description: List a mail's attachments with their ids.
    api: GET /me/messages/{message_id}/attachments?$select=name,contentType,size
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
    mapping: {attachments: 'value[].{id: id, name: name, type: contentType, size: size}'}
    scopes: [Mail.Read]
    args_fixture: {message_id: AAMkAGI2}

  OUTLOOK_GET_ATTACHMENT:
    name: Get attachment
    description: Download a mail's attachment. A text file comes as text, and any other as base64.
    api: GET /me/messages/{message_id}/attachments/{attachment_id}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: attachment_id, required: true, description: "The attachment's id, from listing them."}
    mapping:
      name: name
      type: contentType
      text: from_base64(contentBytes)
      base64: '!from_base64(contentBytes) && contentBytes || `null`'
    scopes: [Mail.Read]
    args_fixture: {message_id: AAMkAGI2, attachment_id: AAMkAGI4}

  OUTLOOK_SEND_EMAIL:
    name: Send email
    description: Send a new email.
    keywords: [write mail]
    api: POST /me/sendMail
    parameters:
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: subject, required: true, description: The subject.}
      - {name: body, required: true, description: The text of the mail.}
      - {name: cc, type: [string, array], items: {type: string}, description: Addresses to copy.}
      - {name: bcc, type: [string, array], items: {type: string}, description: Addresses to copy unseen.}
      - {name: html, type: boolean, description: The body is HTML.}
    sends:
      json:
        Message:
          subject: '{{ subject }}'
          body: {contentType: "{{ html && 'html' || 'text' }}", content: '{{ body }}'}
          toRecipients: '{{ to_array(to)[].{emailAddress: {address: @} } }}'
          ccRecipients: '{{ to_array(cc || `[]`)[].{emailAddress: {address: @} } }}'
          bccRecipients: '{{ to_array(bcc || `[]`)[].{emailAddress: {address: @} } }}'
    important: true
    scopes: [Mail.Send]
    args_fixture: {to: [ann@example.com], subject: Lunch on Friday, body: 'Shall we meet at noon?'}

  OUTLOOK_REPLY_TO_EMAIL:
    name: Reply to email
    description: Reply to the sender of an email, or to everyone on it.
    keywords: [answer]
    api: POST /me/messages/{message_id}/{action}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: comment, required: true, description: The text to put above the original.}
      - {name: action, type: string, enum: [reply, replyAll], value: reply, description: Whether everyone gets the reply.}
    sends: {json: {Comment: '{{ comment }}'}}
    scopes: [Mail.Send]
    args_fixture: {message_id: AAMkAGI2, comment: Thank you.}

  OUTLOOK_FORWARD_EMAIL:
    name: Forward email
    description: Forward an email with its attachments.
    api: POST /me/messages/{message_id}/forward
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: comment, description: The text to put above the original.}
    sends:
      json: {ToRecipients: '{{ to_array(to)[].{emailAddress: {address: @} } }}', Comment: '{{ comment }}'}
    scopes: [Mail.Send]
    args_fixture: {message_id: AAMkAGI2, to: [ann@example.com], comment: Thank you.}

  OUTLOOK_CREATE_DRAFT:
    name: Create draft
    description: Save an email as a draft, without sending it.
    api: POST /me/messages
    parameters:
      - {name: to, type: [string, array], items: {type: string}, required: true, description: One address or a list of them.}
      - {name: subject, required: true, description: The subject.}
      - {name: body, required: true, description: The text of the mail.}
      - {name: cc, type: [string, array], items: {type: string}, description: Addresses to copy.}
      - {name: bcc, type: [string, array], items: {type: string}, description: Addresses to copy unseen.}
      - {name: html, type: boolean, description: The body is HTML.}
    sends:
      json:
        subject: '{{ subject }}'
        body: {contentType: "{{ html && 'html' || 'text' }}", content: '{{ body }}'}
        toRecipients: '{{ to_array(to)[].{emailAddress: {address: @} } }}'
        ccRecipients: '{{ to_array(cc || `[]`)[].{emailAddress: {address: @} } }}'
        bccRecipients: '{{ to_array(bcc || `[]`)[].{emailAddress: {address: @} } }}'
    mapping: {id: id, url: webLink}
    scopes: [Mail.ReadWrite]
    args_fixture: {to: [ann@example.com], subject: Lunch on Friday, body: 'Shall we meet at noon?'}

  OUTLOOK_SEND_DRAFT:
    name: Send draft
    description: Send a draft that was saved earlier.
    api: POST /me/messages/{message_id}/send
    parameters:
      - {name: message_id, required: true, description: The draft's id.}
    scopes: [Mail.Send]
    args_fixture: {message_id: AAMkAGI2}

  OUTLOOK_MOVE_EMAIL:
    name: Move email
    description: Move an email to another folder, to archive or delete it. It gets a new id.
    api: POST /me/messages/{message_id}/move
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: destination, required: true, description: "A folder's id, or archive, inbox, junkemail or deleteditems."}
    sends: {json: {DestinationId: '{{ destination }}'}}
    mapping: {id: id}
    destructive: true
    scopes: [Mail.ReadWrite]
    args_fixture: {message_id: AAMkAGI2, destination: archive}

  OUTLOOK_MARK_EMAIL:
    name: Mark email
    description: Mark an email as read or unread.
    api: PATCH /me/messages/{message_id}
    parameters:
      - {name: message_id, required: true, description: The mail's id.}
      - {name: is_read, type: boolean, required: true, description: Whether it counts as read.}
    sends: {json: {isRead: '{{ is_read }}'}}
    mapping: {id: id, is_read: isRead}
    destructive: false
    scopes: [Mail.ReadWrite]
    args_fixture: {message_id: AAMkAGI2, is_read: true}

  OUTLOOK_LIST_FOLDERS:
    name: List folders
    description: List the mail folders with their ids and unread counts.
    api: GET /me/mailFolders?$top=100
    mapping: {folders: 'value[].{id: id, name: displayName, unread: unreadItemCount}'}
    scopes: [Mail.Read]
    args_fixture: {}

  OUTLOOK_LIST_EVENTS:
    name: List events
    description: List the calendar events of a period, in order of time.
    keywords: [agenda, meetings, upcoming]
    api: GET /me/calendarView?$select=subject,start,end,location,organizer&$orderby=start/dateTime&startDateTime={after}&endDateTime={before}&$top={limit}&$skip={offset}
    parameters:
      - {name: after, required: true, description: 'The start of the period, as in 2026-03-02T00:00:00+01:00.'}
      - {name: before, required: true, description: The end of the period.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: offset, type: integer, description: How many to skip.}
    mapping:
      events: 'value[].{id: id, title: subject, start: start.dateTime, end: end.dateTime, time_zone: start.timeZone, location:
        location.displayName, organizer: organizer.emailAddress.address}'
      has_more: '"@odata.nextLink" != `null`'
    important: true
    scopes: [Calendars.Read]
    args_fixture: {after: '2026-03-02T00:00:00Z', before: '2026-03-09T00:00:00Z'}

  OUTLOOK_LIST_CHANGED_EVENTS:
    name: List changed events
    description: List the events that were added or edited last, the latest change first.
    api: GET /me/events?$select=subject,start,end,organizer,isCancelled,lastModifiedDateTime&$orderby=lastModifiedDateTime%20desc&$top={limit}&$skip={offset}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: offset, type: integer, description: How many to skip.}
    mapping:
      events: 'value[].{id: id, title: subject, start: start.dateTime, end: end.dateTime, time_zone: start.timeZone,
        organizer: organizer.emailAddress.address, is_cancelled: isCancelled, changed_at: lastModifiedDateTime}'
      has_more: '"@odata.nextLink" != `null`'
    scopes: [Calendars.Read]
    args_fixture: {}

  OUTLOOK_GET_BUSY_TIMES:
    name: Get busy times
    description: Get the times at which people are busy, in order to find a free slot. It needs a work or school account.
    keywords: [availability]
    api: POST /me/calendar/getSchedule
    parameters:
      - {name: people, type: array, items: {type: string}, required: true, description: Their email addresses.}
      - {name: start, required: true, description: 'The start of the period as a local time, as in 2026-03-02T08:00:00.'}
      - {name: end, required: true, description: The end of the period as a local time.}
      - {name: time_zone, default: UTC, description: 'The zone of those times, such as Europe/Berlin.'}
    sends:
      json:
        Schedules: '{{ people }}'
        StartTime: {dateTime: '{{ start }}', timeZone: '{{ time_zone }}'}
        EndTime: {dateTime: '{{ end }}', timeZone: '{{ time_zone }}'}
    mapping:
      people: 'value[].{email: scheduleId, error: error.message, busy: scheduleItems[].{status: status, start: start.dateTime,
        end: end.dateTime, time_zone: start.timeZone}}'
    read_only: true
    scopes: [Calendars.Read]
    args_fixture: {people: [ann@example.com], start: '2026-03-02T08:00:00', end: '2026-03-02T18:00:00'}

  OUTLOOK_GET_EVENT:
    name: Get event
    description: Read the details of one calendar event, with its guests and their answers.
    keywords: [meeting]
    api: GET /me/events/{event_id}
    parameters:
      - {name: event_id, required: true, description: The event's id.}
    headers: {Prefer: outlook.body-content-type="text"}
    mapping:
      id: id
      title: subject
      start: start.dateTime
      end: end.dateTime
      time_zone: start.timeZone
      location: location.displayName
      organizer: organizer.emailAddress.address
      join_url: onlineMeeting.joinUrl
      url: webLink
      attendees: 'attendees[].{email: emailAddress.address, response: status.response}'
      description: body.content
    scopes: [Calendars.Read]
    args_fixture: {event_id: AAMkAGI3}

  OUTLOOK_CREATE_EVENT:
    name: Create event
    description: Create a calendar event, and invite guests to it.
    keywords: [schedule a meeting, book]
    api: POST /me/events
    parameters:
      - {name: title, required: true, description: The title.}
      - {name: start, required: true, description: 'The start as a local time, as in 2026-03-02T10:00:00.'}
      - {name: end, required: true, description: The end as a local time.}
      - {name: time_zone, default: UTC, description: 'The zone of those times, such as Europe/Berlin.'}
      - {name: description, description: The notes.}
      - {name: location, description: The place.}
      - {name: attendees, type: array, items: {type: string}, description: The guests' email addresses.}
      - {name: online, type: boolean, description: Add a Teams meeting.}
    sends:
      json:
        start: {dateTime: '{{ start }}', timeZone: '{{ start && time_zone }}'}
        end: {dateTime: '{{ end }}', timeZone: '{{ end && time_zone }}'}
        body: {contentType: text, content: '{{ description }}'}
        attendees: "{{ attendees[].{emailAddress: {address: @}, type: 'required'} }}"
        subject: '{{ title }}'
        location: {displayName: '{{ location }}'}
        isOnlineMeeting: '{{ online }}'
    mapping:
      id: id
      title: subject
      start: start.dateTime
      end: end.dateTime
      time_zone: start.timeZone
      location: location.displayName
      organizer: organizer.emailAddress.address
      join_url: onlineMeeting.joinUrl
      url: webLink
      attendees: 'attendees[].{email: emailAddress.address, response: status.response}'
    scopes: [Calendars.ReadWrite]
    args_fixture: {title: Planning, start: '2026-03-02T10:00:00', end: '2026-03-02T11:00:00'}

  OUTLOOK_UPDATE_EVENT:
    name: Update event
    description: Reschedule or edit a calendar event. What you leave out stays as it is.
    keywords: [move meeting]
    api: PATCH /me/events/{event_id}
    parameters:
      - {name: event_id, required: true, description: The event's id.}
      - {name: title, description: The title.}
      - {name: start, description: 'The start as a local time, as in 2026-03-02T10:00:00.'}
      - {name: end, description: The end as a local time.}
      - {name: time_zone, default: UTC, description: 'The zone of those times, such as Europe/Berlin.'}
      - {name: description, description: The notes.}
      - {name: location, description: The place.}
      - {name: attendees, type: array, items: {type: string}, description: The guests' email addresses. They replace the
          present ones.}
      - {name: online, type: boolean, description: Add a Teams meeting.}
    sends:
      json:
        start: {dateTime: '{{ start }}', timeZone: '{{ start && time_zone }}'}
        end: {dateTime: '{{ end }}', timeZone: '{{ end && time_zone }}'}
        body: {contentType: text, content: '{{ description }}'}
        attendees: "{{ attendees[].{emailAddress: {address: @}, type: 'required'} }}"
        subject: '{{ title }}'
        location: {displayName: '{{ location }}'}
        isOnlineMeeting: '{{ online }}'
    mapping:
      id: id
      title: subject
      start: start.dateTime
      end: end.dateTime
      time_zone: start.timeZone
      location: location.displayName
      organizer: organizer.emailAddress.address
      join_url: onlineMeeting.joinUrl
      url: webLink
      attendees: 'attendees[].{email: emailAddress.address, response: status.response}'
    scopes: [Calendars.ReadWrite]
    args_fixture:
      event_id: AAMkAGI3
      title: Planning
      start: '2026-03-02T10:00:00'
      end: '2026-03-02T11:00:00'

  OUTLOOK_DELETE_EVENT:
    name: Delete event
    description: Delete a calendar event. If the user organized it, its guests get a cancellation.
    keywords: [cancel meeting]
    api: DELETE /me/events/{event_id}
    parameters:
      - {name: event_id, required: true, description: The event's id.}
    scopes: [Calendars.ReadWrite]
    args_fixture: {event_id: AAMkAGI3}

  OUTLOOK_RESPOND_TO_EVENT:
    name: Respond to event
    description: Accept or decline an invitation to a meeting.
    keywords: [RSVP]
    api: POST /me/events/{event_id}/{response}
    parameters:
      - {name: event_id, required: true, description: The event's id.}
      - {name: response, type: string, enum: [accept, tentativelyAccept, decline], required: true, description: The answer.}
      - {name: comment, description: A note for the organizer.}
    sends: {json: {SendResponse: true, Comment: '{{ comment }}'}}
    scopes: [Calendars.ReadWrite]
    args_fixture: {event_id: AAMkAGI3, response: accept}

  OUTLOOK_SEARCH_PEOPLE:
    name: Search people
    description: Find a colleague's or contact's email address by name.
    api: GET /me/people?$top=10
    parameters:
      - {name: name, required: true, description: 'A name, or a part of one.'}
    sends: {query: {$search: '"{{ join(''\"'', split(name, ''"'')) }}"'}}
    mapping:
      people: 'value[].{name: displayName, emails: scoredEmailAddresses[].address, title: jobTitle}'
    scopes: [People.Read]
    args_fixture: {name: Ann}

triggers:
  OUTLOOK_EMAIL_RECEIVED:
    name: Email received
    description: A mail arrived in the inbox.
    poll:
      tool: OUTLOOK_LIST_EMAILS
      arguments: {folder: inbox, limit: 50, offset: '{{ offset }}'}
      every: '1m'
      items: messages
      newest_first: true
      max_pages: 5
    sample: {messages: [{id: AAMkAGI2, subject: Lunch on Friday, from: ann@example.com}]}

  OUTLOOK_EVENT_CHANGED:
    name: Event changed
    description: A calendar event was added or edited.
    poll:
      tool: OUTLOOK_LIST_CHANGED_EVENTS
      arguments: {limit: 50, offset: '{{ offset }}'}
      every: '2m'
      items: events
      changed: changed_at
      newest_first: true
      max_pages: 5
    sample: {events: [{id: AAMkAGI3, title: Planning, changed_at: '2026-03-01T09:00:00Z'}]}
