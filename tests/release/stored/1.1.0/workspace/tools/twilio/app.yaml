# Copied by `toolcrib add`, which replaces this file when you add the app again.
# Make your own changes in twilio.yaml beside it. Checksum: 2d2b8e91ec41aeba
app:
  name: twilio
  base_url: http://127.0.0.1:8750
toolkits:
  twilio:
    name: Twilio
    description: Send SMS and WhatsApp messages, make calls, and read their logs.
    base_url: http://127.0.0.1:8750/2010-04-01/Accounts/{account_sid}
    error_from: message && join(' ', [message, to_string(code)])
    api_key:
      basic: true
      help: Create an API key at https://console.twilio.com. Its SID is the user name and its secret is the password. As one
        key, write SID:SECRET. The Account SID and auth token work too.
    connect_check: GET /Messages.json?PageSize=1
    variables:
      account_sid:
        description: Your Account SID, which starts with AC.
tools:
  TWILIO_SEND_SMS:
    name: Send SMS
    description: Send a text message to a phone number.
    keywords: [MMS]
    api: POST /Messages.json
    parameters:
      - {name: to, required: true, description: 'The number to reach, as in +14155550123.'}
      - {name: from, required: true, description: One of the account's own numbers.}
      - {name: body, required: true, description: 'The text, up to 1,600 characters.'}
      - {name: media_url, description: The public URL of an image or a file to attach.}
    sends:
      form:
        To: '{{ to }}'
        From: '{{ from }}'
        Body: '{{ body }}'
        MediaUrl: '{{ media_url }}'
    mapping: {id: sid, status: status}
    important: true
    args_fixture: {to: '+15005550010', from: '+15005550006', body: Your order has shipped.}

  TWILIO_SEND_WHATSAPP_MESSAGE:
    name: Send WhatsApp message
    description: Send a WhatsApp message. Free text is allowed only within 24 hours of the person's last message.
    api: POST /Messages.json
    parameters:
      - {name: to, required: true, description: 'The number to reach, as in +14155550123.'}
      - {name: from, required: true, description: One of the account's own numbers.}
      - {name: body, required: true, description: 'The text, up to 1,600 characters.'}
      - {name: media_url, description: The public URL of an image or a file to attach.}
    sends:
      form:
        To: whatsapp:{{ to }}
        From: whatsapp:{{ from }}
        Body: '{{ body }}'
        MediaUrl: '{{ media_url }}'
    mapping: {id: sid, status: status}
    args_fixture: {to: '+15005550010', from: '+15005550006', body: Your order has shipped.}

  TWILIO_LIST_MESSAGES:
    name: List messages
    description: List the messages that were sent and received, newest first.
    keywords: [SMS log]
    api: GET /Messages.json?To={to}&From={from}&PageSize={limit}&PageToken={cursor}
    parameters:
      - {name: to, description: Only those to this number.}
      - {name: from, description: Only those from this number.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      messages: 'messages[].{id: sid, from: from, to: to, body: body, status: status, direction: direction, sent_at: date_sent,
        error: error_message}'
      next_cursor: "split(split(next_page_uri, 'PageToken=')[1], '&')[0]"
    args_fixture: {}

  TWILIO_GET_MESSAGE:
    name: Get message
    description: Get one message, to see whether it was delivered.
    keywords: [SMS status]
    api: GET /Messages/{message_id}.json
    parameters:
      - {name: message_id, required: true, description: The message's SID.}
    mapping:
      id: sid
      from: from
      to: to
      body: body
      status: status
      direction: direction
      sent_at: date_sent
      error: error_message
      error_code: error_code
      price: price
      price_unit: price_unit
    args_fixture: {message_id: SM0123456789abcdef0123456789abcdef}

  TWILIO_DELETE_MESSAGE:
    name: Delete message
    description: Delete a message from the account's log.
    api: DELETE /Messages/{message_id}.json
    parameters:
      - {name: message_id, required: true, description: The message's SID.}
    args_fixture: {message_id: SM0123456789abcdef0123456789abcdef}

  TWILIO_MAKE_CALL:
    name: Make call
    description: Call a phone number, and read a text aloud.
    keywords: [ring, voice]
    api: POST /Calls.json
    parameters:
      - {name: to, required: true, description: 'The number to reach, as in +14155550123.'}
      - {name: from, required: true, description: One of the account's own numbers.}
      - {name: say, required: true, description: The text to read aloud.}
    sends:
      form:
        Twiml: "<Response><Say>{{ join('&lt;', split(join('&amp;', split(say, '&')), '<')) }}</Say></Response>"
        To: '{{ to }}'
        From: '{{ from }}'
    mapping: {id: sid, status: status}
    important: true
    args_fixture: {to: '+15005550010', from: '+15005550006', say: Your order has shipped.}

  TWILIO_LIST_CALLS:
    name: List calls
    description: List the phone calls, newest first.
    api: GET /Calls.json?To={to}&From={from}&Status={status}&PageSize={limit}&PageToken={cursor}
    parameters:
      - {name: to, description: Only those to this number.}
      - {name: from, description: Only those from this number.}
      - {name: status, type: string, enum: [queued, ringing, in-progress, completed, busy, failed, no-answer], description: Only
          calls with this status.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      calls: 'calls[].{id: sid, from: from, to: to, status: status, direction: direction, started_at: start_time, seconds:
        duration}'
      next_cursor: "split(split(next_page_uri, 'PageToken=')[1], '&')[0]"
    args_fixture: {}

  TWILIO_GET_CALL:
    name: Get call
    description: Get the status, length and price of one call.
    api: GET /Calls/{call_id}.json
    parameters:
      - {name: call_id, required: true, description: The call's SID.}
    mapping:
      id: sid
      from: from
      to: to
      status: status
      direction: direction
      started_at: start_time
      seconds: duration
      price: price
      price_unit: price_unit
    args_fixture: {call_id: CA0123456789abcdef0123456789abcdef}

  TWILIO_END_CALL:
    name: End call
    description: Hang up a call that is under way.
    api: POST /Calls/{call_id}.json
    parameters:
      - {name: call_id, required: true, description: The call's SID.}
    sends: {form: {Status: completed}}
    mapping:
      id: sid
      from: from
      to: to
      status: status
      direction: direction
      started_at: start_time
      seconds: duration
    destructive: true
    args_fixture: {call_id: CA0123456789abcdef0123456789abcdef}

  TWILIO_LIST_PHONE_NUMBERS:
    name: List phone numbers
    description: "List the account's own phone numbers, from which it can send."
    api: GET /IncomingPhoneNumbers.json?PageSize={limit}&PageToken={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      numbers: 'incoming_phone_numbers[].{number: phone_number, name: friendly_name, capabilities: capabilities}'
      next_cursor: "split(split(next_page_uri, 'PageToken=')[1], '&')[0]"
    args_fixture: {}

  TWILIO_SEARCH_AVAILABLE_NUMBERS:
    name: Search available numbers
    description: Find local phone numbers that are for sale.
    keywords: [buy]
    api: GET /AvailablePhoneNumbers/{country}/Local.json?AreaCode={area_code}&PageSize={limit}
    parameters:
      - {name: country, required: true, description: The country's two-letter code.}
      - {name: area_code, type: integer, description: 'Only numbers with this area code, in the US and Canada.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
    mapping:
      numbers: 'available_phone_numbers[].{number: phone_number, locality: locality, region: region, capabilities: capabilities}'
    args_fixture: {country: US}

  TWILIO_GET_BALANCE:
    name: Get balance
    description: Get the account's balance.
    keywords: [credit]
    api: GET /Balance.json
    mapping: {balance: balance, currency: currency}
    args_fixture: {}

  TWILIO_GET_USAGE:
    name: Get usage
    description: Get how much was used and what it cost in a period.
    keywords: [spend]
    api: GET /Usage/Records.json?Category={category}&StartDate={start_date}&EndDate={end_date}
    parameters:
      - {name: category, required: true, description: 'What to report on, such as sms, calls or totalprice.'}
      - {name: start_date, description: 'The first day, as in 2026-01-01.'}
      - {name: end_date, description: The last day.}
    mapping:
      usage: 'usage_records[].{category: category, count: count, count_unit: count_unit, price: price, price_unit: price_unit,
        start_date: start_date, end_date: end_date}'
    args_fixture: {category: sms}

triggers:
  TWILIO_MESSAGE_RECEIVED:
    name: Message received
    description: A message arrived at one of your numbers.
    parameters:
      - {name: to, required: true, description: 'One of your numbers, as in +14155550123.'}
    poll:
      tool: TWILIO_LIST_MESSAGES
      arguments: {to: '{{ args.to }}', limit: 100, cursor: '{{ page_token }}'}
      every: '1m'
      items: messages
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    when: direction == 'inbound'
    sample:
      messages:
        - {id: SM01, from: '+15005550010', body: Thank you, direction: inbound}
    args_fixture: {to: '+15005550010'}

  TWILIO_CALL_RECEIVED:
    name: Call received
    description: Someone called one of your numbers.
    parameters:
      - {name: to, required: true, description: 'One of your numbers, as in +14155550123.'}
    poll:
      tool: TWILIO_LIST_CALLS
      arguments: {to: '{{ args.to }}', limit: 100, cursor: '{{ page_token }}'}
      every: '1m'
      items: calls
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    when: direction == 'inbound'
    sample: {calls: [{id: CA01, from: '+15005550010', status: completed, direction: inbound}]}
    args_fixture: {to: '+15005550010'}
