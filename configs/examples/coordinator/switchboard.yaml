# A lead gives tasks to specialists, several at once, and answers from their results.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  planner:
    name: Planner
    purpose: plans whole trips
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Ask your specialists what you need, at once where you can. Answer a simple question yourself.
  transport:
    name: Transport
    purpose: trains, flights and local transport
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Compare the ways to get there by time and comfort.
  sights:
    name: Sights
    purpose: things to see and do
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Suggest a few sights, and how long each takes.

teams:
  trips:
    name: Trip planner
    strategy: coordinator
    members: [planner, transport, sights] # the first one leads
    parallel: 2
    limits: {max_tasks: 4}

channels:
  site:
    type: web
    team: trips
    lead_only: false # else visitors get the lead alone
