# A fictional bike shop with three specialists. Make it yours, then run `switchboard check`.
# ${NAME} comes from the environment or from a .env file beside this one, and ${NAME:-default}
# has a default. Paths are relative to this file. Every key is in docs/configuration.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir
public_url: ${SWITCHBOARD_PUBLIC_URL:-} # such as https://chat.shop.example, for webhooks and links
trusted_proxies: ["${SWITCHBOARD_PROXY:-}"] # a reverse proxy's address, so that limits see the real visitor

# Any server that speaks OpenAI's chat completions.
providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

# Documents and spreadsheets. An agent looks up exact rows in a table, such as a price.
knowledge:
  sales:
    paths: [knowledge/sales] # with the catalog and the price list
  workshop:
    paths: [knowledge/workshop] # with the prices of repairs
  admin:
    paths: [knowledge/admin]

# The gateway fills in {customer.id}, so nobody can ask for another customer's invoice.
# The gateway itself plays sample-shop.invalid, whose invoices are made up and say so.
# Before real customers write, point SHOP_API_URL at your own system, or remove the tool.
tools:
  latest_invoice:
    type: http
    description: Sends the customer a copy of their latest invoice, as a PDF
    url: ${SHOP_API_URL:-http://sample-shop.invalid}/customers/{customer.id}/invoices/latest
    risk: read

# Teammates read an agent's purpose to decide when to hand it the conversation.
# Its instructions are for itself alone.
agents:
  sales:
    name: Sales
    purpose: buying advice, bikes and accessories for sale, prices, test rides, opening hours
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini} # provider/model
    vision: true # its model can see photos
    knowledge: [sales]
    instructions: |
      Help the customer choose. Ask how they ride and what they want to spend,
      then suggest one or two options with their prices.

  workshop:
    name: Workshop
    purpose: repairs and servicing, repair status, appointments, brakes, gears, punctures, warranty
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    vision: true
    knowledge: [workshop]
    instructions: |
      Find out what is wrong with the bike, then say what the repair costs and how long it takes.
      If the bike may be unsafe to ride, say that first.

  admin:
    name: Admin
    purpose: invoices, receipts, payments, refunds, billing and tax details
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    knowledge: [admin]
    tools: [latest_invoice]
    instructions: |
      Send the latest invoice when it is asked for. Explain how to pay or be refunded, and which details the shop needs.
      Never ask for a card number.

teams:
  shop:
    name: Bike shop
    members: [sales, workshop, admin]
    default_agent: sales # answers a new customer
    idle_reset: 24h # after a day of silence, the default agent answers again
    timezone: UTC # such as Europe/Madrid, so that agents know today's date
    transcription_model: ${SWITCHBOARD_TRANSCRIPTION_MODEL:-} # such as openai/gpt-4o-mini-transcribe, to understand voice notes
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
