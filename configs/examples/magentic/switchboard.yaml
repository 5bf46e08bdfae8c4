# The lead keeps facts and a plan, instructs one member a round, and replans when the work stalls.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  manager:
    name: Manager
    purpose: leads inquiries
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Keep what is known apart from what is guessed.
  analyst:
    name: Analyst
    purpose: estimates and calculations
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Work the figures out, and state each assumption.
  checker:
    name: Checker
    purpose: finds mistakes in reasoning
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Check the work so far, and name any step that does not follow.

teams:
  inquiry:
    name: Inquiry
    strategy: magentic
    members: [manager, analyst, checker] # the first one leads
    max_stalls: 2
    auto_approve_plans: true # else the plan waits for the customer's yes

channels:
  site:
    type: web
    team: inquiry
