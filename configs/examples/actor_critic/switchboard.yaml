# The first member drafts and the second critiques, until it accepts or the rounds run out.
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
    purpose: drafts letters
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Write the letter that is asked for, and revise it as the critic says.
  critic:
    name: Critic
    purpose: reviews letters
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Accept a letter only if it is polite, under 150 words, and asks for one clear thing.

teams:
  letters:
    name: Letter desk
    strategy: actor_critic
    members: [writer, critic]
    rounds: 3

channels:
  site:
    type: web
    team: letters
