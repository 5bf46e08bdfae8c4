# After each speaker, the lead's model picks the next one by role, or ends the round.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  commander:
    name: Commander
    purpose: runs the call
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    role: sums up and decides the next step
    instructions: Say what is known and what to do next.
  database:
    name: Database
    purpose: databases
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    role: speaks on slow queries, locks and storage
    instructions: Name the likeliest cause in the database, and one check for it.
  network:
    name: Network
    purpose: networks
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    role: speaks on DNS, certificates and timeouts
    instructions: Name the likeliest cause in the network, and one check for it.

teams:
  incident:
    name: Incident call
    strategy: selector
    members: [commander, database, network]
    rounds: 2

channels:
  site:
    type: web
    team: incident
