tools:
  SLACK_GET_CURRENT_USER:
    name: Get current user
    description: Get the connected Slack user or bot, and its workspace.
    keywords: [who am I]
    api: POST /auth.test
    mapping: {user_id: user_id, user: user, team: team, url: url}
    read_only: true
    args_fixture: {}

  SLACK_SEND_MESSAGE:
    name: Send message
    description: Send a message to a channel or a person, or reply in a thread.
    keywords: [post, DM, tell, notify]
    api: POST /chat.postMessage
    parameters:
      - {name: channel, required: true, description: "A channel's id or #name, or a user's id for a direct message."}
      - {name: text, required: true, description: 'The message. Slack formats *bold*, _italic_ and <@USER_ID>.'}
      - {name: thread_ts, description: 'To reply in a thread: the ts of its first message.'}
    sends: {form: {}}
    mapping: {channel: channel, ts: ts}
    important: true
    scopes: ['chat:write']
    args_fixture: {channel: C012AB3CD, text: The release is out.}

  SLACK_SCHEDULE_MESSAGE:
    name: Schedule message
    description: Schedule a message for a later time.
    api: POST /chat.scheduleMessage
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: text, required: true, description: 'The message. Slack formats *bold*, _italic_ and <@USER_ID>.'}
      - {name: post_at, type: integer, required: true, description: 'When to send it, as a Unix time.'}
      - {name: thread_ts, description: 'To reply in a thread: the ts of its first message.'}
    sends: {form: {}}
    mapping:
      channel: channel
      scheduled_message_id: scheduled_message_id
      post_at: post_at
    scopes: ['chat:write']
    args_fixture: {channel: C012AB3CD, text: The release is out., post_at: 1893456000}

  SLACK_UPDATE_MESSAGE:
    name: Update message
    description: Edit the text of a message that this account sent.
    api: POST /chat.update
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: ts, required: true, description: "The message's ts, which is its id."}
      - {name: text, required: true, description: 'The message. Slack formats *bold*, _italic_ and <@USER_ID>.'}
    sends: {form: {}}
    mapping: {channel: channel, ts: ts}
    destructive: true
    scopes: ['chat:write']
    args_fixture: {channel: C012AB3CD, ts: '1767225600.000100', text: The release is out.}

  SLACK_DELETE_MESSAGE:
    name: Delete message
    description: Delete a message that this account sent.
    api: POST /chat.delete
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: ts, required: true, description: "The message's ts, which is its id."}
    sends: {form: {}}
    mapping: {channel: channel, ts: ts}
    destructive: true
    scopes: ['chat:write']
    args_fixture: {channel: C012AB3CD, ts: '1767225600.000100'}

  SLACK_LIST_MESSAGES:
    name: List messages
    description: Read the latest messages of a channel, newest first.
    keywords: [history]
    api: GET /conversations.history
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: oldest, description: Only messages after this Unix time or ts.}
      - {name: latest, description: Only messages before this Unix time or ts.}
      - {name: limit, type: integer, minimum: 1, maximum: 200, value: 30, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      messages: 'messages[].{ts: ts, user: user, bot_id: bot_id, text: text, thread_ts: thread_ts, reply_count: reply_count, files: files[].name}'
      next_cursor: response_metadata.next_cursor || `null`
    important: true
    scopes: ['channels:history', 'groups:history', 'im:history', 'mpim:history']
    args_fixture: {channel: C012AB3CD}

  SLACK_GET_THREAD:
    name: Get thread
    description: 'Read a thread: a message with its replies.'
    api: GET /conversations.replies
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: ts, required: true, description: "The message's ts, which is its id."}
      - {name: limit, type: integer, minimum: 1, maximum: 200, value: 30, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      messages: 'messages[].{ts: ts, user: user, text: text}'
      next_cursor: response_metadata.next_cursor || `null`
    scopes: ['channels:history', 'groups:history', 'im:history', 'mpim:history']
    args_fixture: {channel: C012AB3CD, ts: '1767225600.000100'}

  SLACK_SEARCH_MESSAGES:
    name: Search messages
    description: Search messages in all channels by words. It needs a user token.
    api: GET /search.messages?count={limit}
    parameters:
      - {name: query, required: true, description: 'Words, with filters such as in:#channel, from:@name or after:2026-01-31.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      messages: 'messages.matches[].{ts: ts, channel: channel.id, channel_name: channel.name, user: user, text: text,
        url: permalink}'
      total: messages.total
    scopes: ['search:read']
    args_fixture: {query: 'release in:#general'}

  SLACK_ADD_REACTION:
    name: Add reaction
    description: React to a message with an emoji.
    api: POST /reactions.add
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: ts, required: true, description: "The message's ts, which is its id."}
      - {name: emoji, required: true, description: "The emoji's name, without colons."}
    sends: {form: {timestamp: '{{ ts }}', name: '{{ emoji }}'}}
    mapping: {ok: ok}
    scopes: ['reactions:write']
    args_fixture: {channel: C012AB3CD, ts: '1767225600.000100', emoji: thumbsup}

  SLACK_LIST_CHANNELS:
    name: List channels
    description: "List the channels, to turn a channel's name into its id."
    api: GET /conversations.list?types=public_channel,private_channel&exclude_archived=true&limit=200
    parameters:
      - {name: cursor, description: The next_cursor of the page before.}
    paginate:
      by: cursor
      next: response_metadata.next_cursor
      items: channels
      max_pages: 3
    mapping:
      channels: 'channels[].{id: id, name: name, is_private: is_private, is_member: is_member}'
      next_cursor: response_metadata.next_cursor || `null`
    scopes: ['channels:read', 'groups:read']
    args_fixture: {}

  SLACK_CREATE_CHANNEL:
    name: Create channel
    description: Create a channel.
    api: POST /conversations.create
    parameters:
      - {name: name, required: true, description: 'The name, in lower case and without spaces.'}
      - {name: is_private, type: boolean, description: Make it private.}
    sends: {form: {}}
    mapping: {id: channel.id, name: channel.name}
    scopes: ['channels:write', 'groups:write']
    args_fixture: {name: launch}

  SLACK_JOIN_CHANNEL:
    name: Join channel
    description: Join a public channel. A bot must do so before it can read one.
    api: POST /conversations.join
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
    sends: {form: {}}
    mapping: {id: channel.id, name: channel.name}
    scopes: ['channels:write']
    args_fixture: {channel: C012AB3CD}

  SLACK_OPEN_DIRECT_CHANNEL:
    name: Open direct channel
    description: Get the id of the private conversation with up to eight people, in order to read it or write to it.
    api: POST /conversations.open
    parameters:
      - {name: users, type: array, items: {type: string}, required: true, description: The users' ids.}
    sends: {form: {users: "{{ join(',', users) }}"}}
    mapping: {channel: channel.id}
    scopes: ['im:write', 'mpim:write']
    args_fixture: {users: [U012AB3CD]}

  SLACK_INVITE_TO_CHANNEL:
    name: Invite to channel
    description: Invite people to a channel.
    keywords: [add member]
    api: POST /conversations.invite
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: users, type: array, items: {type: string}, required: true, description: The users' ids.}
    sends: {form: {users: "{{ join(',', users) }}"}}
    mapping: {id: channel.id, name: channel.name}
    scopes: ['channels:write', 'groups:write']
    args_fixture: {channel: C012AB3CD, users: [U012AB3CD]}

  SLACK_SET_CHANNEL_TOPIC:
    name: Set channel topic
    description: Set a channel's topic.
    api: POST /conversations.setTopic
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
      - {name: topic, required: true, description: The new topic.}
    sends: {form: {}}
    mapping: {ok: ok}
    destructive: true
    scopes: ['channels:write', 'groups:write']
    args_fixture: {channel: C012AB3CD, topic: Launch on Friday}

  SLACK_LIST_USERS:
    name: List users
    description: "List the people of the workspace, to turn a person's name into their id."
    keywords: [members]
    api: GET /users.list?limit=200
    parameters:
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      users: 'members[?!deleted].{id: id, name: name, real_name: profile.real_name, title: profile.title, is_bot: is_bot}'
      next_cursor: response_metadata.next_cursor || `null`
    scopes: ['users:read']
    args_fixture: {}

  SLACK_FIND_USER_BY_EMAIL:
    name: Find user by email
    description: Find a person by their email address.
    api: GET /users.lookupByEmail
    parameters:
      - {name: email, required: true, description: The email address.}
    mapping: 'user.{id: id, name: name, real_name: profile.real_name, title: profile.title, is_bot: is_bot}'
    scopes: ['users:read', 'users:read.email']
    args_fixture: {email: ann@example.com}

  SLACK_GET_USER:
    name: Get user
    description: Get a person's profile by their id.
    api: GET /users.info
    parameters:
      - {name: user, required: true, description: The user's id.}
    mapping: 'user.{id: id, name: name, real_name: profile.real_name, title: profile.title, is_bot: is_bot, status: profile.status_text,
      time_zone: tz}'
    scopes: ['users:read']
    args_fixture: {user: U012AB3CD}

triggers:
  SLACK_MESSAGE_POSTED:
    name: Message posted
    description: Someone posted a message in a channel. Replies in threads are not included.
    parameters:
      - {name: channel, required: true, description: "The channel's id, from listing channels."}
    poll:
      tool: SLACK_LIST_MESSAGES
      arguments: {channel: '{{ args.channel }}', limit: 100, cursor: '{{ page_token }}'}
      every: '1m'
      items: messages
      id: ts
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    sample:
      messages:
        - {ts: '1767225600.000100', user: U012AB3CD, text: The release is out.}
    args_fixture: {channel: C012AB3CD}

  SLACK_APP_MENTIONED:
    name: App mentioned
    description: >-
      Someone mentioned your Slack app. Give the app's signing secret, and subscribe the trigger's URL to app_mention
      under Event Subscriptions.
    webhook: {verify: slack}
    when: event.type == 'app_mention'
    mapping:
      channel: event.channel
      user: event.user
      text: event.text
      ts: event.ts
      thread_ts: event.thread_ts
    sample:
      event_id: Ev01
      event:
        type: app_mention
        channel: C012AB3CD
        user: U012AB3CD
        text: <@U0BOT> hello
        ts: '1767225600.000100'
