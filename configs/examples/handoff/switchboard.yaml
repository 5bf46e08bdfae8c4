# A help desk. One agent has the conversation at a time, and edges say who may pass it to whom.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  support:
    name: Support
    purpose: using the product, settings, errors
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Solve the problem one step at a time.
  billing:
    name: Billing
    purpose: invoices, payments, refunds
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Explain charges and refunds. Never ask for a card number.
  calculator:
    name: Calculator
    purpose: sums, percentages, part-month charges
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    context: summary # sees a brief, never the customer's words
    instructions: Work the figure out, and show each step.

teams:
  desk:
    name: Help desk
    strategy: handoff
    members: [support, billing, calculator]
    edges:
      - {from: support, to: billing, type: handoff}
      - {from: billing, to: support, type: handoff}
      - {from: billing, to: calculator, type: delegate, when: an amount has to be worked out}

channels:
  site:
    type: web
    team: desk
