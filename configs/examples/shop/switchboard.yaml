# A fictional bike shop with three specialists. Make it yours, then run `switchboard check`.
# ${NAME} comes from the environment or from a .env file beside this one, and ${NAME:-default}
# has a default. Paths are relative to this file. Every key is in docs/configuration.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

# Any server that speaks OpenAI's chat completions.
providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

knowledge:
  sales:
    paths: [knowledge/sales]
  workshop:
    paths: [knowledge/workshop]
  admin:
    paths: [knowledge/admin]

# Teammates read an agent's purpose to decide when to hand it the conversation.
# Its instructions are for itself alone.
agents:
  sales:
    name: Sales
    purpose: buying advice, bikes and accessories for sale, prices, test rides, opening hours
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini} # provider/model
    knowledge: [sales]
    instructions: |
      Help the customer choose. Ask how they ride and what they want to spend,
      then suggest one or two options with their prices.

  workshop:
    name: Workshop
    purpose: repairs and servicing, repair status, appointments, brakes, gears, punctures, warranty
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    knowledge: [workshop]
    instructions: |
      Find out what is wrong with the bike, then say what the repair costs and how long it takes.
      If the bike may be unsafe to ride, say that first.

  admin:
    name: Admin
    purpose: invoices, receipts, payments, refunds, billing and tax details
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    knowledge: [admin]
    instructions: |
      Explain how to get an invoice, pay or be refunded, and which details the shop needs.
      Never ask for a card number.

teams:
  shop:
    name: Bike shop
    members: [sales, workshop, admin]
    default_agent: sales # answers a new customer
    idle_reset: 24h # after a day of silence, the default agent answers again
    timezone: UTC # such as Europe/Madrid, so that agents know today's date
    instructions: |
      You work at a bike shop. Be friendly and brief: this is a chat.
      Give only prices, dates and terms that you were told. If you do not know, say so.
    messages:
      intro:
        en: Hello! Ask us about bikes, repairs or invoices.
        es: ¡Hola! Pregúntanos por bicis, reparaciones o facturas.

# Where customers write. Remove a channel that you do not use.
channels:
  telegram:
    type: telegram
    team: shop
    token: ${TELEGRAM_BOT_TOKEN} # from @BotFather
    api_url: ${TELEGRAM_API_URL:-https://api.telegram.org}
  site:
    type: web
    team: shop
