tools:
  DISCORD_GET_CURRENT_USER:
    name: Get current user
    description: Get the connected bot's id and name.
    keywords: [who am I]
    api: GET /users/@me
    mapping: {id: id, username: username}
    args_fixture: {}

  DISCORD_LIST_SERVERS:
    name: List servers
    description: List the servers that the bot has joined, with their ids.
    keywords: [guilds]
    api: GET /users/@me/guilds
    mapping: {servers: '[].{id: id, name: name}'}
    args_fixture: {}

  DISCORD_LIST_CHANNELS:
    name: List channels
    description: "List a server's channels with their ids. Type 0 is text, 2 is voice and 4 is a category."
    api: GET /guilds/{server_id}/channels
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
    mapping: {channels: '[].{id: id, name: name, type: type, topic: topic, parent_id: parent_id}'}
    args_fixture: {server_id: '81384788765712384'}

  DISCORD_CREATE_CHANNEL:
    name: Create channel
    description: Create a text channel in a server.
    api: POST /guilds/{server_id}/channels
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
      - {name: name, required: true, description: The name.}
      - {name: topic, description: The topic.}
    mapping: {id: id, name: name}
    args_fixture: {server_id: '81384788765712384', name: launch}

  DISCORD_SEND_MESSAGE:
    name: Send message
    description: Send a message to a channel or a thread. It can ping users, but never roles or @everyone.
    keywords: [post, reply, announce]
    api: POST /channels/{channel_id}/messages
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: content, required: true, description: 'The message, in Markdown, up to 2,000 characters.'}
      - {name: reply_to, description: The id of the message that this one answers.}
    sends:
      json:
        allowed_mentions: {parse: [users]}
        message_reference: {message_id: '{{ reply_to }}'}
    mapping: {id: id, channel_id: channel_id, timestamp: timestamp}
    important: true
    args_fixture: {channel_id: '381887113391505410', content: The release is out.}

  DISCORD_LIST_MESSAGES:
    name: List messages
    description: Read the latest messages of a channel, newest first.
    keywords: [history]
    api: GET /channels/{channel_id}/messages
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return.}
      - {name: before, description: Only messages older than the one with this id.}
      - {name: after, description: Only messages newer than the one with this id.}
    mapping:
      messages: '[].{id: id, author: author.username, author_id: author.id, is_bot: author.bot, content: content, timestamp: timestamp, attachments:
        attachments[].filename}'
    important: true
    args_fixture: {channel_id: '381887113391505410'}

  DISCORD_EDIT_MESSAGE:
    name: Edit message
    description: Change the text of a message that the bot sent.
    api: PATCH /channels/{channel_id}/messages/{message_id}
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: message_id, required: true, description: The message's id.}
      - {name: content, required: true, description: 'The message, in Markdown, up to 2,000 characters.'}
    sends: {json: {allowed_mentions: {parse: [users]}}}
    mapping: {id: id, edited_timestamp: edited_timestamp}
    args_fixture:
      channel_id: '381887113391505410'
      message_id: '1180000000000000001'
      content: The release is out.

  DISCORD_DELETE_MESSAGE:
    name: Delete message
    description: Delete a message.
    api: DELETE /channels/{channel_id}/messages/{message_id}
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: message_id, required: true, description: The message's id.}
    args_fixture: {channel_id: '381887113391505410', message_id: '1180000000000000001'}

  DISCORD_ADD_REACTION:
    name: Add reaction
    description: React to a message with an emoji.
    api: PUT /channels/{channel_id}/messages/{message_id}/reactions/{emoji}/@me
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: message_id, required: true, description: The message's id.}
      - {name: emoji, required: true, description: 'An emoji, or name:id for a custom one.'}
    destructive: false
    args_fixture:
      channel_id: '381887113391505410'
      message_id: '1180000000000000001'
      emoji: 👍

  DISCORD_CREATE_THREAD:
    name: Create thread
    description: Start a thread from a message.
    api: POST /channels/{channel_id}/messages/{message_id}/threads
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
      - {name: message_id, required: true, description: The message's id.}
      - {name: name, required: true, description: The name.}
    mapping: {id: id, name: name}
    args_fixture: {channel_id: '381887113391505410', message_id: '1180000000000000001', name: launch}

  DISCORD_LIST_THREADS:
    name: List threads
    description: List a server's active threads and forum posts with their ids.
    api: GET /guilds/{server_id}/threads/active
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
    mapping: {threads: 'threads[].{id: id, name: name, channel_id: parent_id, messages: message_count}'}
    args_fixture: {server_id: '81384788765712384'}

  DISCORD_OPEN_DIRECT_CHANNEL:
    name: Open direct channel
    description: Get the id of the channel for direct messages with one user. Then send a message to it.
    keywords: [DM, private]
    api: POST /users/@me/channels
    parameters:
      - {name: user_id, required: true, description: The user's id.}
    sends: {json: {recipient_id: '{{ user_id }}'}}
    mapping: {channel_id: id}
    args_fixture: {user_id: '80351110224678912'}

  DISCORD_SEARCH_MEMBERS:
    name: Search members
    description: "Find a server's members by name, to get a user's id."
    api: GET /guilds/{server_id}/members/search
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
      - {name: query, required: true, description: The start of a user name or a nickname.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return.}
    mapping: {members: '[].{id: user.id, username: user.username, nick: nick, roles: roles}'}
    args_fixture: {server_id: '81384788765712384', query: ann}

  DISCORD_LIST_ROLES:
    name: List roles
    description: List a server's roles with their ids.
    api: GET /guilds/{server_id}/roles
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
    mapping: {roles: '[].{id: id, name: name, position: position}'}
    args_fixture: {server_id: '81384788765712384'}

  DISCORD_ADD_MEMBER_ROLE:
    name: Add member role
    description: Give a member a role.
    keywords: [assign]
    api: PUT /guilds/{server_id}/members/{user_id}/roles/{role_id}
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
      - {name: user_id, required: true, description: The user's id.}
      - {name: role_id, required: true, description: The role's id.}
    destructive: false
    args_fixture:
      server_id: '81384788765712384'
      user_id: '80351110224678912'
      role_id: '41771983423143936'

  DISCORD_REMOVE_MEMBER_ROLE:
    name: Remove member role
    description: Take a role away from a member.
    api: DELETE /guilds/{server_id}/members/{user_id}/roles/{role_id}
    parameters:
      - {name: server_id, required: true, description: "The server's id, from listing servers."}
      - {name: user_id, required: true, description: The user's id.}
      - {name: role_id, required: true, description: The role's id.}
    args_fixture:
      server_id: '81384788765712384'
      user_id: '80351110224678912'
      role_id: '41771983423143936'

triggers:
  DISCORD_MESSAGE_POSTED:
    name: Message posted
    description: Someone posted a message in a channel.
    parameters:
      - {name: channel_id, required: true, description: The id of a channel or a thread.}
    poll:
      tool: DISCORD_LIST_MESSAGES
      arguments: {channel_id: '{{ args.channel_id }}', limit: 100, before: '{{ page_token }}'}
      every: '1m'
      items: messages
      next_page: messages[99].id
      newest_first: true
      max_pages: 5
    sample:
      messages:
        - {id: '1180000000000000001', author: ann, content: The release is out.}
    args_fixture: {channel_id: '381887113391505410'}
