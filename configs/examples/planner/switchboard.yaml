# The lead writes a plan of subtasks. Independent ones run at once, and the lead answers from the results.
# Run `switchboard check`, then `switchboard chat`. The strategies are described in docs/strategies.md.

listen: ${SWITCHBOARD_LISTEN:-127.0.0.1:8080}
data_dir: ${SWITCHBOARD_DATA_DIR:-data}
redis: ${REDIS_URL:-} # empty: sessions are kept in data_dir

providers:
  openai:
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

agents:
  organiser:
    name: Organiser
    purpose: plans events
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Split the event into a few subtasks, then present one schedule.
  venue:
    name: Venue
    purpose: rooms, seating and equipment
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Say what kind of place is needed.
  catering:
    name: Catering
    purpose: food and drink
    model: ${SWITCHBOARD_MODEL:-openai/gpt-4.1-mini}
    instructions: Propose a menu that suits the place and the guests.

teams:
  events:
    name: Event planner
    strategy: planner
    members: [organiser, venue, catering] # the first one plans

channels:
  site:
    type: web
    team: events
