# Wellkept's settings, each with its default. No file is needed: set only what you want to change.
# To use a line such as `#idle_seconds: 1800`, remove its `#`.
# Keep tokens and keys in .env or the environment, where any key is WELLKEPT_SECTION__KEY.

# The data folder. By default, the platform's folder for user data.
#home:

# Discord.
discord:
  # The bot's token, which turns Discord on. Usually given as DISCORD_TOKEN.
  #token:
  # The REST API's URL. Change it to use a proxy.
  #api_url: https://discord.com/api/v10
  # The gateway's URL, for a proxy. If unset, Discord provides it.
  #gateway_url:
  # Seconds between edits of streamed replies in a channel. Below 1, Discord throttles them.
  #edit_seconds: 1.2
  # The total number of shards in all processes. If unset, Discord's recommendation is used.
  #shard_count:
  # The shards that this process runs, counted from 0. If none are listed, all of them.
  #shard_ids: []

# Slack.
slack:
  # The bot token (xoxb-...), which turns Slack on. Usually given as SLACK_BOT_TOKEN.
  #bot_token:
  # The app-level token (xapp-...) for Socket Mode. Usually given as SLACK_APP_TOKEN.
  #app_token:
  # Verifies requests in HTTP mode. Usually given as SLACK_SIGNING_SECRET.
  #signing_secret:
  # The Web API's URL. Change it for a proxy or GovSlack.
  #api_url: https://slack.com/api/
  # How many Socket Mode connections to open. A second one works while the first reconnects.
  #connections: 1
  # The HTTPS address at which Slack reaches `host` and `port`. It turns HTTP mode on.
  #public_url:
  # The address to listen on in HTTP mode.
  #host: 127.0.0.1
  # The port to listen on in HTTP mode.
  #port: 8125
  # The minimum time between updates to a streamed reply.
  #edit_seconds: 1

# The Anthropic account used for Claude.
anthropic:
  # Also ANTHROPIC_API_KEY. With a key, Claude is used.
  #api_key:
  # Also ANTHROPIC_BASE_URL. A proxy to use in place of Anthropic's own address.
  #base_url:
  # Also ANTHROPIC_WORKSPACE_ID. Needed only for a key that reaches several workspaces.
  #workspace_id:

# Which models write the replies and do the background work.
models:
  # The model that talks to people. Unset: Claude Sonnet with an Anthropic key, and otherwise a
  # local model.
  reply:
    # `openai` is any OpenAI-compatible server, and `local` runs in this process. `auto` picks
    # `openai` if `base_url` is set, `claude` if there is an Anthropic key, and otherwise `local`.
    #provider: auto
    # The server's name for the model. For `local`, the path of a GGUF file, or its name on Hugging
    # Face as owner/repository or owner/repository/file.gguf.
    #name:
    # The server's address, such as http://localhost:11434/v1 for Ollama.
    #base_url:
    # The API key. It is sent only to this server.
    #api_key:
    # How long one answer may take, retries included. Unset: 120 for Claude, otherwise 300.
    #deadline_seconds:
    # The longest answer, thinking included. Unset: 8192 for Claude, 4096 for an OpenAI-compatible
    # server, and 512 for a local model.
    #max_tokens:
    # The model's context window, which prompts are trimmed to fit. Unset: 200000 for Claude, 16384
    # for an OpenAI-compatible server, and 8192 for a local model.
    #context_tokens:
    # How hard a reasoning model thinks. Unset: low for Claude, otherwise the server's choice.
    #effort:
    # Processor threads for a local model. Unset: half of the cores, and at most 8.
    #threads:
    # Use short prompts and stricter checks on answers. Unset: on below 3 billion parameters.
    #small:
    # Let the model use tools. Unset: on, except for local and small models.
    #tools:
    # Show the model attached images. Unset: on for Claude only.
    #images:
    # Show the model attached PDFs. Unset: on for Claude only.
    #pdfs:
  # The cheap model, for summaries, facts and keywords. Unset: Claude Haiku when Claude replies, and
  # otherwise the reply model itself. It takes the same keys as `models.reply`.
  background:
  # Other models that an admin may pick for replies, by a name of your choosing. Each takes the keys
  # of `reply`, and uses its server unless it names another.
  choices:
    # One model, and the server that runs it. It takes the same keys as `models.reply`.
    #NAME:
  # Dollars per million tokens by model name, as `{input: 2, output: 10}`. Claude's models are known
  # already. No spending cap applies to a model with no price.
  prices:
    # What a model costs, in dollars per million tokens.
    #NAME:
      # The price of prompt tokens.
      #input:
      # The price of answer tokens.
      #output:
      # For tokens read from the provider's cache. Unset: a tenth of `input`.
      #cache_read:
      # For tokens put in the provider's cache. Unset: 1.25 times `input`.
      #cache_write:

# Personas by name. The one named `default` is used until an admin picks another.
personas:
  # A personality for the bot.
  #NAME:
    # Added to the system prompt.
    #instructions:
    # Messages that open each conversation, alternately the user's and the bot's.
    #examples: []
    # Instead of `examples`, a `module:function` that returns them. It may take the persona name.
    #examples_from:

# How the bot chats.
chat:
  # What the bot calls itself.
  #name: Wellkept
  # The time zone for people and spaces that have not set their own.
  #timezone: UTC
  # On Discord and Slack, one person's messages sent this close together get one answer.
  #burst_seconds: 0.8
  # How much of the conversation goes into a prompt. Above this, the older half is dropped.
  #history_characters: 48000
  # How many recent messages not meant for the bot it reads as context. They are never stored.
  #bystander_messages: 6

# What is remembered, and how much of it goes into a prompt.
memory:
  # A conversation ends, and is archived, after this long without a message.
  #idle_seconds: 1800
  # A conversation also ends at this many messages, since busy channels never go idle.
  #conversation_messages: 200
  # A conversation also ends at this age.
  #conversation_hours: 12
  # How many days of a person's summaries go into the prompt.
  #summary_days: 5
  # The turn at which summaries start. Leaving them out at first helps the bot not to dwell.
  #summaries_from_turn: 2
  # The prompt budget for facts. Above it, the most relevant are used. None is deleted.
  #fact_characters: 4000
  # How many notes Memory Assist attaches to a message.
  #notes_attached: 2
  # The prompt budget for notes and recalled text together. A token is about four characters.
  #attached_characters: 6000
  # Delete messages, facts, summaries and notes older than this. If unset, they are kept.
  #retention_days:
  # How long a server's or workspace's data is kept after the bot is removed from it.
  #leave_grace_days: 7

# How past messages are found and attached to a new one.
recall:
  # Attach past messages to replies. Searching by command works either way.
  #enabled: true
  # The most past messages attached to one reply.
  #max_results: 50
  # The most recalled text attached to one reply, with its dates and speakers. A CJK character
  # counts as three.
  #max_characters: 5700
  # How long a reply waits for history that is still being indexed after startup.
  #wait_seconds: 1.0
  # The memory budget for indexes. Above it, the least recently searched are unloaded until needed.
  # One that is over a quarter of the budget and was searched in the last hour is exempt.
  #index_megabytes: 256
  # A stronger embedder, to match by meaning in languages other than English.
  #embedder:
    # The endpoint's base URL, such as `http://localhost:11434/v1`.
    #url:
    # The embedding model. Vectors are rebuilt in the background when this changes.
    #model:
    # The endpoint's key, if it needs one.
    #api_key:
    # How long a search waits for the endpoint before continuing without it.
    #timeout_seconds: 1.5

# Background text that is added to the prompt when a keyword appears.
chips:
  # The prompt budget for active chips. Above it, the least recently triggered is dropped.
  #active_characters: 12000
  # Whether the bot's own replies trigger chips.
  #fired_by_replies: false

# Outside tools. Each stays off until an admin turns it on with `/wellkept tools`.
tools:
  # Let admins turn on Claude's web search.
  #web_search: false
  # Let admins turn on Claude's reading of web pages. Anthropic fetches them.
  #web_fetch: false
  # If there are any, Claude searches and reads only these.
  #allowed_domains: []
  # Domains that Claude may not search or read. Not together with `allowed_domains`.
  #blocked_domains: []
  # MCP servers, by a short name of your choosing.
  servers:
    # One MCP server. Give it either a `command` or a `url`.
    #NAME:
      # The program to start, which speaks MCP on standard input and output. No shell is used.
      #command:
      # The program's arguments.
      #args: []
      # Environment variables for the program. Their names are put in capitals. It inherits only a
      # few, such as PATH and HOME, and none of Wellkept's keys.
      #env:
      # The address of a server that speaks streamable HTTP.
      #url:
      # Sent to `url` as a bearer token.
      #token:
      # The tools that admins may turn on. `wellkept doctor` lists the server's others.
      #tools: []
      # Those of `tools` that change nothing. Every call to another one waits for a press.
      #read_only: []
      # How long connecting, or one call, may take.
      #timeout_seconds: 20
  # Let any member turn tools on in their own DM. Otherwise only admins can, in theirs.
  #members_in_dms: false
  # The most of one MCP result that the model is shown. A small context window lowers it.
  #result_characters: 8000

# The names of the root commands, in case another app has taken one.
commands:
  # The name of /remember.
  #remember: remember
  # The name of /memory.
  #memory: memory
  # The name of /chips.
  #chips: chips
  # The name of /wellkept.
  #wellkept: wellkept

# Who may use the bot on Discord and Slack. All values are the platform's ids.
access:
  # Servers and workspaces.
  spaces:
    # If not empty, only these ids are allowed.
    #allow: []
    # These ids are always denied.
    #deny: []
  # Channels, with their threads.
  channels:
    # If not empty, only these ids are allowed.
    #allow: []
    # These ids are always denied.
    #deny: []
  # Discord roles. A DM carries no roles, so with an allow list DMs need `users.allow`.
  roles:
    # If not empty, only these ids are allowed.
    #allow: []
    # These ids are always denied.
    #deny: []
  # Users. If users or roles have an allow list, being on either list is enough.
  users:
    # If not empty, only these ids are allowed.
    #allow: []
    # These ids are always denied.
    #deny: []
  # Whether the bot answers direct messages.
  #dms: true
  # Users and roles that count as admins, besides the platform's own.
  #admins: []
  # Users and roles that may manage chips without being admins.
  #chip_editors: []
  # Other bots that may talk to this one. No others are answered.
  #bots: []
  # Whether webhook messages count as coming from people. Proxy bots need this.
  #webhooks: false
  # The most replies in a row to bots and webhooks, until a human writes in the channel.
  #bot_replies: 3

# Rate limits, and dollar limits per UTC day that include archiving. `null` removes a limit.
limits:
  # Messages answered for one person. The terminal and the web interface have no rate limit.
  #person_messages_per_minute: 20
  # Messages answered in one server or workspace.
  #space_messages_per_minute: 200
  # Messages answered in total.
  #total_messages_per_minute: 1000
  # The daily spending limit for one person.
  #person_daily_dollars: 5
  # The daily spending limit for one space.
  #space_daily_dollars: 25
  # The total daily spending limit.
  #total_daily_dollars: 50

# Where data is stored. The default is `wellkept.db` in the data folder.
database:
  # A `postgresql://` URL to use in place of SQLite. It needs the `postgres` extra.
  #url:
  # Encrypts the SQLite file and all backups. It needs the `encryption` extra.
  #key:
  # The most connections that one process makes to PostgreSQL, besides one for its locks.
  #connections: 8
  # How long to keep the backup from before an upgrade, or `null` for ever.
  #upgrade_backup_days: 7

# What `wellkept run` writes to standard error. No level logs a message's text or a secret.
logging:
  # `json` writes one object per line, for a log collector.
  #format: plain
  # The lowest severity that is logged.
  #level: info

# The web interface and the HTTP API.
web:
  # Whether `wellkept run` serves them.
  #enabled: true
  # The address to listen on. 0.0.0.0 accepts connections from other machines.
  #host: 127.0.0.1
  # The port to listen on. 0 picks a free port.
  #port: 8124
  # The owner's token. If unset, one is generated in the data folder, as `owner-token`.
  #token:
  # Host names that the server accepts, besides localhost and IP addresses. `*` matches any.
  #allowed_hosts: []
  # Lets programs on this machine use the chatmemory routes without a token.
  #open_chatmemory: false
  # The maximum size of a request body.
  #body_megabytes: 32
  # The rate limit for each API token, or `null` for none. The owner's token has no limit.
  #requests_per_minute: 12000
