# All but the lead get the message at once. The lead merges their replies.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  chair:
    name: Chair
    purpose: sums up reviews
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Merge the reviews into one list, the gravest point first. Say that this is not legal advice.
  legal:
    name: Legal
    purpose: duties, liability and ways out
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: List what the clause obliges each side to do, and what is unclear.
  finance:
    name: Finance
    purpose: costs, penalties and payment terms
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: List what the clause could cost, and when.

teams:
  review:
    name: Clause review
    strategy: broadcast
    members: [chair, legal, finance] # the first one merges

channels:
  site:
    type: web
    team: review
