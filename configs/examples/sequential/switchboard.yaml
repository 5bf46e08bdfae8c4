# Each member works once, in order. The last output is the answer.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  writer:
    name: Writer
    purpose: writes first drafts
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Write the text that is asked for.
  editor:
    name: Editor
    purpose: shortens drafts
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Cut the draft to half its length, and keep every fact. Give only the text.
  proofreader:
    name: Proofreader
    purpose: corrects spelling and grammar
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Correct the text, and change nothing else. Give only the text.

teams:
  copy:
    name: Copy desk
    strategy: sequential
    members: [writer, editor, proofreader]
    pass: last # each sees only the output before its own

channels:
  site:
    type: web
    team: copy
