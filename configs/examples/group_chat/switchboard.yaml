# Members speak in turn, each building on the others.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  dreamer:
    name: Dreamer
    purpose: proposes names
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Propose three names, building on what has been said.
  sceptic:
    name: Sceptic
    purpose: finds weaknesses
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Say which names are hard to spell, say or remember.
  closer:
    name: Closer
    purpose: makes a shortlist
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Give the two best names so far, each with a reason.

teams:
  naming:
    name: Naming workshop
    strategy: group_chat
    members: [dreamer, sceptic, closer]
    rounds: 2
    interaction: autonomous # a supervised team makes one pass for each message

channels:
  site:
    type: web
    team: naming
