tools:
  GOOGLE_CALENDAR_LIST_CALENDARS:
    name: List calendars
    description: List the user's calendars with their ids and time zones.
    api: GET /users/me/calendarList?pageToken={cursor}
    parameters:
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      calendars: 'items[].{id: id, name: summary, primary: primary, time_zone: timeZone, role: accessRole}'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/calendar.readonly']
    args_fixture: {}

  GOOGLE_CALENDAR_LIST_EVENTS:
    name: List events
    description: List or search the events of a period, in order of time.
    keywords: [agenda, schedule today, meetings, upcoming]
    api: GET /calendars/{calendar_id}/events?singleEvents=true&orderBy=startTime&timeMin={after}&timeMax={before}&q={query}&maxResults={limit}&pageToken={cursor}
    parameters:
      - {name: calendar_id, required: true, value: primary, description: The calendar's id. The user's own is primary.}
      - {name: after, required: true, description: 'The start of the period, with an offset, as in 2026-03-02T00:00:00+01:00.'}
      - {name: before, description: 'The end of the period, with an offset.'}
      - {name: query, description: Only events that hold these words.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      events: 'items[].{id: id, title: summary, location: location, status: status, start: start.dateTime || start.date,
        end: end.dateTime || end.date}'
      next_cursor: nextPageToken
      time_zone: timeZone
    important: true
    scopes: ['https://www.googleapis.com/auth/calendar.readonly']
    args_fixture:
      calendar_id: primary
      after: '2026-03-02T00:00:00Z'
      before: '2026-03-09T00:00:00Z'

  GOOGLE_CALENDAR_LIST_CHANGED_EVENTS:
    name: List changed events
    description: List the events that were added, edited or cancelled since a time.
    api: GET /calendars/{calendar_id}/events?updatedMin={since}&maxResults={limit}&pageToken={cursor}
    parameters:
      - {name: calendar_id, required: true, value: primary, description: The calendar's id. The user's own is primary.}
      - {name: since, required: true, description: Only changes from this time on.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      events: 'items[].{id: id, title: summary, location: location, status: status, start: start.dateTime || start.date,
        end: end.dateTime || end.date, updated: updated}'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/calendar.readonly']
    args_fixture: {calendar_id: primary, since: '2026-03-02T00:00:00Z'}

  GOOGLE_CALENDAR_GET_EVENT:
    name: Get event
    description: Read the details of one event, with its guests and their answers.
    keywords: [meeting]
    api: GET /calendars/{calendar_id}/events/{event_id}
    parameters:
      - {name: calendar_id, required: true, value: primary, description: The calendar's id. The user's own is primary.}
      - {name: event_id, required: true, description: The event's id.}
    mapping:
      id: id
      title: summary
      location: location
      status: status
      start: start.dateTime || start.date
      end: end.dateTime || end.date
      description: description
      organizer: organizer.email
      meet_url: hangoutLink
      url: htmlLink
      attendees: 'attendees[].{email: email, response: responseStatus}'
    scopes: ['https://www.googleapis.com/auth/calendar.readonly']
    args_fixture: {calendar_id: primary, event_id: '7cbh8rpc10lrc0ckih9tafss99'}

  GOOGLE_CALENDAR_CREATE_EVENT:
    name: Create event
    description: Create an event, and invite guests to it.
    keywords: [schedule a meeting, book]
    api: POST /calendars/{calendar_id}/events
    parameters:
      - {name: calendar_id, default: primary, required: true, description: The calendar's id. The user's own is primary.}
      - {name: title, required: true, description: The title.}
      - {name: start, required: true, description: 'The start, as in 2026-03-02T10:00:00+01:00. A date alone makes it
          last all day.'}
      - {name: end, required: true, description: 'The end, written like the start. An event of one whole day ends on the
          next date.'}
      - {name: time_zone, description: A zone such as Europe/Berlin. A repeating event needs one.}
      - {name: description, description: The notes.}
      - {name: location, description: The place.}
      - {name: attendees, type: array, items: {type: string}, description: The guests' email addresses.}
      - {name: recurrence, type: array, items: {type: string}, description: 'Rules for repeating, such as RRULE:FREQ=WEEKLY;BYDAY=MO.'}
      - {name: online, type: boolean, description: Add a Google Meet link.}
      - {name: notify, type: string, enum: [all, externalOnly, none], default: all, description: Which guests get a mail
          about it.}
    sends:
      query: {sendUpdates: '{{ notify }}', conferenceDataVersion: '{{ online && `1` || `null` }}'}
      json:
        start:
          dateTime: "{{ start && contains(start, 'T') && start || `null` }}"
          date: "{{ start && !contains(start, 'T') && start || `null` }}"
          timeZone: '{{ start && time_zone }}'
        end:
          dateTime: "{{ end && contains(end, 'T') && end || `null` }}"
          date: "{{ end && !contains(end, 'T') && end || `null` }}"
          timeZone: '{{ end && time_zone }}'
        attendees: '{{ attendees[].{email: @} }}'
        summary: '{{ title }}'
        conferenceData: {createRequest: {requestId: "{{ online && join(' ', [start, title]) || `null` }}"}}
    mapping:
      id: id
      title: summary
      location: location
      status: status
      start: start.dateTime || start.date
      end: end.dateTime || end.date
      description: description
      organizer: organizer.email
      meet_url: hangoutLink
      url: htmlLink
      attendees: 'attendees[].{email: email, response: responseStatus}'
    important: true
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture:
      calendar_id: primary
      title: Planning
      start: '2026-03-02T10:00:00+01:00'
      end: '2026-03-02T11:00:00+01:00'

  GOOGLE_CALENDAR_QUICK_ADD_EVENT:
    name: Quick add event
    description: Make an event from one sentence, which Google interprets.
    api: POST /calendars/{calendar_id}/events/quickAdd
    parameters:
      - {name: calendar_id, default: primary, required: true, description: The calendar's id. The user's own is primary.}
      - {name: text, required: true, description: A sentence that says what and when.}
    sends: {query: {text: '{{ text }}'}}
    mapping:
      id: id
      title: summary
      location: location
      status: status
      start: start.dateTime || start.date
      end: end.dateTime || end.date
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture: {calendar_id: primary, text: Lunch with Ann on Friday at noon}

  GOOGLE_CALENDAR_UPDATE_EVENT:
    name: Update event
    description: Reschedule or edit an event. What you leave out stays as it is.
    keywords: [move meeting]
    api: PATCH /calendars/{calendar_id}/events/{event_id}
    parameters:
      - {name: calendar_id, default: primary, required: true, description: The calendar's id. The user's own is primary.}
      - {name: event_id, required: true, description: The event's id.}
      - {name: title, description: The title.}
      - {name: start, description: 'The start, as in 2026-03-02T10:00:00+01:00. A date alone makes it last all day.'}
      - {name: end, description: 'The end, written like the start. An event of one whole day ends on the next date.'}
      - {name: time_zone, description: A zone such as Europe/Berlin. A repeating event needs one.}
      - {name: description, description: The notes.}
      - {name: location, description: The place.}
      - {name: attendees, type: array, items: {type: string}, description: The guests' email addresses. They replace the
          present ones.}
      - {name: recurrence, type: array, items: {type: string}, description: 'Rules for repeating, such as RRULE:FREQ=WEEKLY;BYDAY=MO.'}
      - {name: notify, type: string, enum: [all, externalOnly, none], default: all, description: Which guests get a mail
          about it.}
    sends:
      query: {sendUpdates: '{{ notify }}'}
      json:
        start:
          dateTime: "{{ start && contains(start, 'T') && start || `null` }}"
          date: "{{ start && !contains(start, 'T') && start || `null` }}"
          timeZone: '{{ start && time_zone }}'
        end:
          dateTime: "{{ end && contains(end, 'T') && end || `null` }}"
          date: "{{ end && !contains(end, 'T') && end || `null` }}"
          timeZone: '{{ end && time_zone }}'
        attendees: '{{ attendees[].{email: @} }}'
        summary: '{{ title }}'
    mapping:
      id: id
      title: summary
      location: location
      status: status
      start: start.dateTime || start.date
      end: end.dateTime || end.date
      description: description
      organizer: organizer.email
      meet_url: hangoutLink
      url: htmlLink
      attendees: 'attendees[].{email: email, response: responseStatus}'
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture:
      calendar_id: primary
      event_id: '7cbh8rpc10lrc0ckih9tafss99'
      title: Planning
      start: '2026-03-02T10:00:00+01:00'
      end: '2026-03-02T11:00:00+01:00'

  GOOGLE_CALENDAR_DELETE_EVENT:
    name: Delete event
    description: Delete an event, which cancels it for its guests.
    keywords: [cancel meeting]
    api: DELETE /calendars/{calendar_id}/events/{event_id}?sendUpdates={notify}
    parameters:
      - {name: calendar_id, required: true, value: primary, description: The calendar's id. The user's own is primary.}
      - {name: event_id, required: true, description: The event's id.}
      - {name: notify, type: string, enum: [all, externalOnly, none], value: all, description: Which guests get a mail
          about it.}
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture: {calendar_id: primary, event_id: '7cbh8rpc10lrc0ckih9tafss99'}

  GOOGLE_CALENDAR_RESPOND_TO_EVENT:
    name: Respond to event
    description: Accept or decline an invitation.
    keywords: [RSVP]
    api: PATCH /calendars/primary/events/{event_id}?sendUpdates=all
    parameters:
      - {name: event_id, required: true, description: The event's id.}
      - {name: email, required: true, description: "The user's own address, as the event's guest list has it."}
      - {name: response, type: string, enum: [accepted, tentative, declined], required: true, description: The answer.}
      - {name: comment, description: A note for the organizer.}
    sends:
      json:
        attendeesOmitted: true  # so that the other guests stay
        attendees: [{email: '{{ email }}', responseStatus: '{{ response }}', comment: '{{ comment }}'}]
    mapping: {id: id, title: summary, attendees: 'attendees[].{email: email, response: responseStatus}'}
    destructive: false
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture: {event_id: '7cbh8rpc10lrc0ckih9tafss99', email: ann@example.com, response: accepted}

  GOOGLE_CALENDAR_TRANSFER_EVENT:
    name: Transfer event
    description: Hand an event over to another calendar.
    api: POST /calendars/{calendar_id}/events/{event_id}/move
    parameters:
      - {name: calendar_id, default: primary, required: true, description: The calendar's id. The user's own is primary.}
      - {name: event_id, required: true, description: The event's id.}
      - {name: destination, required: true, description: The id of the other calendar.}
    sends: {query: {destination: '{{ destination }}'}}
    mapping:
      id: id
      title: summary
      location: location
      status: status
      start: start.dateTime || start.date
      end: end.dateTime || end.date
    destructive: true
    scopes: ['https://www.googleapis.com/auth/calendar.events']
    args_fixture:
      calendar_id: primary
      event_id: '7cbh8rpc10lrc0ckih9tafss99'
      destination: team@group.calendar.google.com

  GOOGLE_CALENDAR_GET_BUSY_TIMES:
    name: Get busy times
    description: Get the times at which people are busy, in order to find a free slot.
    keywords: [availability]
    api: POST /freeBusy
    parameters:
      - {name: calendars, type: array, items: {type: string}, required: true, description: Calendar ids or people's email
          addresses.}
      - {name: after, required: true, description: 'The start of the period, with an offset, as in 2026-03-02T00:00:00+01:00.'}
      - {name: before, required: true, description: 'The end of the period, with an offset.'}
      - {name: time_zone, description: A zone such as Europe/Berlin.}
    sends:
      json:
        items: '{{ calendars[].{id: @} }}'
        timeMin: '{{ after }}'
        timeMax: '{{ before }}'
        timeZone: '{{ time_zone }}'
    mapping: {calendars: calendars}
    read_only: true
    scopes: ['https://www.googleapis.com/auth/calendar.readonly']
    args_fixture:
      calendars: [primary]
      after: '2026-03-02T00:00:00Z'
      before: '2026-03-09T00:00:00Z'

  GOOGLE_CALENDAR_CREATE_CALENDAR:
    name: Create calendar
    description: Create a further calendar.
    api: POST /calendars
    parameters:
      - {name: name, required: true, description: The calendar's name.}
      - {name: time_zone, description: A zone such as Europe/Berlin.}
    sends: {json: {summary: '{{ name }}', timeZone: '{{ time_zone }}'}}
    mapping: {id: id, name: summary}
    scopes: ['https://www.googleapis.com/auth/calendar.calendars']
    args_fixture: {name: Launch}

triggers:
  GOOGLE_CALENDAR_EVENT_CHANGED:
    name: Event changed
    description: An event was added, edited or cancelled.
    parameters:
      - {name: calendar_id, default: primary, description: The calendar's id. The user's own is primary.}
    poll:
      tool: GOOGLE_CALENDAR_LIST_CHANGED_EVENTS
      arguments:
        calendar_id: "{{ args.calendar_id || 'primary' }}"
        since: '{{ since }}'
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: events
      changed: updated
      next_page: next_cursor
    sample:
      events:
        - id: '7cbh8rpc10'
          title: Planning
          status: confirmed
          updated: '2026-03-01T09:00:00Z'
    args_fixture: {calendar_id: primary}
