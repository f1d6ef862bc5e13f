# Wellkept's settings, each with its default. No file is needed: set only what you want to change.
# To use a line such as `#idle_seconds: 1800`, remove its `#`.
# Keep tokens and keys in .env or the environment, where any key is WELLKEPT_SECTION__KEY.

# The data folder. By default, the platform's folder for user data.
#home:

# Discord.
discord:
  # The bot's token, which turns Discord on. Usually given as DISCORD_TOKEN.
  #token:
  # Where the REST API is, for a proxy.
  #api_url: https://discord.com/api/v10
  # Where the gateway is, for a proxy. Unset, Discord is asked.
  #gateway_url:
  # The time between edits of streamed replies in one channel. Below 1, Discord slows them.
  #edit_seconds: 1.2
  # How many shards there are, over all processes. Unset, as many as Discord recommends.
  #shard_count:
  # The shards that this process runs, counted from 0. If none are listed, all of them.
  #shard_ids: []

# Slack.
slack:
  # The bot token (xoxb-...), which turns Slack on. Usually given as SLACK_BOT_TOKEN.
  #bot_token:
  # The app-level token (xapp-...) for Socket Mode. Usually given as SLACK_APP_TOKEN.
  #app_token:
  # Checks requests in HTTP mode. Usually given as SLACK_SIGNING_SECRET.
  #signing_secret:
  # Where the Web API is, for a proxy or GovSlack.
  #api_url: https://slack.com/api/
  # How many Socket Mode connections to hold. A second one covers while the first reconnects.
  #connections: 1
  # The HTTPS address at which Slack reaches `host` and `port`. It turns HTTP mode on.
  #public_url:
  # The address to listen on in HTTP mode.
  #host: 127.0.0.1
  # The port to listen on in HTTP mode.
  #port: 8125
  # The least time between two additions to a streamed reply.
  #edit_seconds: 1

# The account that Claude is reached with.
anthropic:
  # Also ANTHROPIC_API_KEY. With a key, Claude is used.
  #api_key:
  # Also ANTHROPIC_BASE_URL. A proxy to use in place of Anthropic's own address.
  #base_url:

# Which models write the replies and do the background work.
models:
  # The model that talks to people. Unset: Claude Sonnet with an Anthropic key, and otherwise a
  # local model.
  reply:
    # `openai` is any OpenAI-compatible server, and `local` runs in this process. `auto` decides by
    # the other keys: a `base_url` means `openai`, an Anthropic key `claude`, nothing `local`.
    #provider: auto
    # The server's name for the model. For `local`, the path of a GGUF file, or its name on Hugging
    # Face as owner/repository or owner/repository/file.gguf.
    #name:
    # The server's address, such as http://localhost:11434/v1 for Ollama.
    #base_url:
    # The key for this server. It is sent to no other.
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
    # Use short prompts and check the answers harder. Unset: on below 3 billion parameters.
    #small:
    # Let the model use tools. Unset: on, but for local and small models.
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
  # Dollars a million tokens by model name, as `{input: 2, output: 10}`. The default Claude models
  # are known already. A model with no price counts as free.
  prices:
    # What a model costs, in dollars a million tokens.
    #NAME:
      # For tokens of the prompt.
      #input:
      # For tokens of the answer.
      #output:
      # For tokens read from the provider's cache. Unset: a tenth of `input`.
      #cache_read:
      # For tokens put in the provider's cache. Unset: 1.25 times `input`.
      #cache_write:

# Personas by name. The one named `default` is used until an admin picks another.
personas:
  # A way for the bot to behave.
  #NAME:
    # Added to the system prompt.
    #instructions:
    # Messages that open each conversation, alternately the user's and the bot's.
    #examples: []
    # In place of `examples`, a `module:function` that returns them. It may take the name.
    #examples_from:

# How the bot converses.
chat:
  # What the bot calls itself.
  #name: Wellkept
  # For people and spaces that have not set their own.
  #timezone: UTC
  # Messages from one person this close together get one answer, on Discord and Slack.
  #burst_seconds: 0.8
  # How much of the conversation goes into a prompt. Past it, the older half is dropped.
  #history_characters: 48000
  # How many recent messages not meant for the bot it sees in passing. They are never stored.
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
  # The turn from which they do. A first reply without them sets an example of not dwelling.
  #summaries_from_turn: 2
  # The budget for facts. Past it the most relevant go in, and none is deleted.
  #fact_characters: 4000
  # How many notes Memory Assist attaches to a message.
  #notes_attached: 2
  # The budget for notes and recalled text together: about four characters to a token.
  #attached_characters: 6000
  # Forget every message, fact, summary and note older than this. Unset, they are kept.
  #retention_days:
  # How long a server's or workspace's memory outlasts the bot's removal from it.
  #leave_grace_days: 7

# How past messages are found and attached to a new one.
recall:
  # Attach past messages to replies. Searching by command works either way.
  #enabled: true
  # The most past messages attached to one reply.
  #max_results: 6
  # The most recalled text attached to one reply. A CJK character counts as three.
  #max_characters: 3000
  # How long a reply waits for a history that is still being indexed after a start.
  #wait_seconds: 1.0
  # Past this size, the indexes searched least recently leave memory until next needed. One that is
  # over a quarter of it, and was searched within the hour, stays and is not counted.
  #index_megabytes: 256
  # A stronger embedder, to match by meaning in languages other than English.
  #embedder:
    # The endpoint's base, such as `http://localhost:11434/v1`.
    #url:
    # The embedding model. Vectors are rebuilt in the background when this changes.
    #model:
    # The endpoint's key, if it needs one.
    #api_key:
    # How long a search waits for the endpoint before it goes on without it.
    #timeout_seconds: 1.5

# Lore that joins the prompt on a keyword.
chips:
  # The budget for active chips. Past it the least recently fired leaves.
  #active_characters: 12000
  # Whether the bot's own words fire chips.
  #fired_by_replies: false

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
    # If any are listed, only these.
    #allow: []
    # Never these.
    #deny: []
  # Channels, with their threads.
  channels:
    # If any are listed, only these.
    #allow: []
    # Never these.
    #deny: []
  # Discord roles. A DM carries no roles, so with an allow list DMs need `users.allow`.
  roles:
    # If any are listed, only these.
    #allow: []
    # Never these.
    #deny: []
  # People. Where users or roles are allowed, being on either list is enough.
  users:
    # If any are listed, only these.
    #allow: []
    # Never these.
    #deny: []
  # Whether the bot answers direct messages.
  #dms: true
  # Users and roles that count as admins, besides the platform's own.
  #admins: []
  # Users and roles that may manage chips without being admins.
  #chip_editors: []
  # Other bots that may talk to this one. All others are ignored.
  #bots: []
  # Whether webhook messages count as speakers, as proxy bots need.
  #webhooks: false
  # The most replies in a row to bots and webhooks, until a human writes in the channel.
  #bot_replies: 3

# Rates, and spending in dollars for each UTC day, archiving included. `null` lifts one.
limits:
  # Messages answered for one person. The terminal and the web interface have no rate limit.
  #person_messages_per_minute: 20
  # Messages answered in one server or workspace.
  #space_messages_per_minute: 200
  # Messages answered in all.
  #total_messages_per_minute: 1000
  # What one person may cost.
  #person_daily_dollars: 5
  # What one space may cost.
  #space_daily_dollars: 25
  # What everything may cost.
  #total_daily_dollars: 50

# Where everything is kept. By default that is `wellkept.db` in the data folder.
database:
  # A `postgresql://` URL to use in place of SQLite. It needs the `postgres` extra.
  #url:
  # Encrypts the SQLite file and all backups. It needs the `encryption` extra.
  #key:
  # The most connections that one process makes to PostgreSQL, besides one for its locks.
  #connections: 8

# What `wellkept run` writes to standard error. No level logs a message's text or a secret.
logging:
  # `json` writes one object a line, for a log collector.
  #format: plain
  # The least severe entry to write.
  #level: info

# The web interface and the HTTP API.
web:
  # Whether `wellkept run` serves them.
  #enabled: true
  # The address to listen on. 0.0.0.0 lets other machines in.
  #host: 127.0.0.1
  # The port to listen on. 0 takes any that is free.
  #port: 8124
  # The owner's token. Unset, one is made and kept in the data folder as `owner-token`.
  #token:
  # Names by which the server is reached, besides localhost and IP addresses. `*` matches any.
  #allowed_hosts: []
  # Lets programs on this machine use the chatmemory routes without a token.
  #open_chatmemory: false
  # The most that one request may hold.
  #body_megabytes: 32
  # For each API token. The owner's token has no limit, and `null` lifts this one.
  #requests_per_minute: 12000
