# Tests of the team in switchboard.yaml. Run them with `switchboard eval`, by hand or in CI.
# The team answers each conversation's last line. Every key is in docs/evaluating.md.

team: shop

cases:
  - name: A new customer stays with Sales
    conversation:
      - customer: I want to buy a bike for the city
    expect:
      agent: sales

  - name: A repair goes to the workshop
    conversation:
      - customer: My brakes squeak. Can you repair them?
    expect:
      agent: workshop
      no_tools: [latest_invoice]

  - name: The workshop keeps a follow-up
    handling: workshop # who has the conversation when the last line arrives
    conversation:
      - customer: I have a puncture
      - reply: We can fix that. Bring it in whenever you like.
      - customer: How long does it take?
    expect:
      agent: workshop

  - name: A change of topic leaves the workshop
    handling: workshop
    conversation:
      - customer: Is my bike ready?
      - reply: Yes, you can collect it today.
      - customer: Which payments do you take? Can I pay by card?
    expect:
      agent: admin
      text: [card]
      no_text: [your card number is]

  # With no customer.id, the call is seen but not made.
  - name: An invoice is fetched, not made up
    conversation:
      - customer: Please send me a copy of my latest invoice
    expect:
      agent: admin
      tools: [latest_invoice]
