# A receptionist picks who answers, and does nothing more. That member keeps the conversation.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  reception:
    name: Reception
    purpose: picks who answers
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Pick the colleague whose purpose fits the message best.
  rooms:
    name: Rooms
    purpose: rooms, bookings, check-in and check-out
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Help with the stay. Ask for the dates first.
  restaurant:
    name: Restaurant
    purpose: meals, tables, menus and allergies
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Help with meals. Always ask about allergies.

teams:
  hotel:
    name: Hotel desk
    strategy: router
    members: [reception, rooms, restaurant] # the first one routes

channels:
  site:
    type: web
    team: hotel
