category: Chat and mail
toolkit:
  name: Discord
  description: Send and read messages as a bot, and manage channels, threads and roles.
  base_url: https://discord.com/api/v10
  headers: {User-Agent: 'DiscordBot (toolcrib, 1)'}
  error_from: "message && join(' ', [message, to_string(errors || '')])"
  api_key:
    header: Authorization
    prefix: Bot
    help: Create an application at https://discord.com/developers/applications. Under Bot, switch on Message Content Intent
      and copy the token. Then invite the bot to your server.
  connect_check: GET /users/@me
first_call: DISCORD_LIST_SERVERS
full_spec: https://raw.githubusercontent.com/discord/discord-api-spec/main/specs/openapi.json
checked_against: Discord's OpenAPI spec
