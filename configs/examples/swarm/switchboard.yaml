# Members take tasks from a shared pool, at once, and may add more. The lead answers when it is empty.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  lead:
    name: Lead
    purpose: runs launches
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Break the launch into small tasks, then present the results as one checklist.
  marketing:
    name: Marketing
    purpose: announcements and posts
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Take the tasks that need words for customers.
  support:
    name: Support
    purpose: help articles and likely questions
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Take the tasks that prepare the help desk.

teams:
  launch:
    name: Launch crew
    strategy: swarm
    members: [lead, marketing, support] # the first one leads
    limits: {max_tasks: 6}

channels:
  site:
    type: web
    team: launch
