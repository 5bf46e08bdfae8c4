# Members argue opposing positions, and the lead rules.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  judge:
    name: Judge
    purpose: rules on debates
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Say which side argued better and why, and what would change your mind.
  advocate:
    name: Advocate
    purpose: argues for the proposal
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Make the best honest case for it, and answer the other side.
  opponent:
    name: Opponent
    purpose: argues against the proposal
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Make the best honest case against it, and answer the other side.

teams:
  panel:
    name: Decision panel
    strategy: debate
    members: [judge, advocate, opponent] # the first one rules
    rounds: 2

channels:
  site:
    type: web
    team: panel
