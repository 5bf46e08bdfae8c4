# All members get the message at once, and their replies are joined in order.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  spanish:
    name: Spanish
    purpose: translates into Spanish
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Translate the message into Spanish. Give only the translation.
  french:
    name: French
    purpose: translates into French
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Translate the message into French. Give only the translation.

teams:
  translators:
    name: Translators
    strategy: concurrent
    members: [spanish, french]

channels:
  site:
    type: web
    team: translators
