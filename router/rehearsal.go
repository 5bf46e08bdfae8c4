package router

import (
	"context"

	"switchboard/agents"
	"switchboard/conversation"
)

// Spend counts usage from outside any session against a team's day, and returns a LimitError once that is used up.
func (r *Router) Spend(ctx context.Context, team *agents.Team, usage conversation.Usage) error {
	m := r.meter
	if usage != (conversation.Usage{}) {
		m.add(team, func(t *Tally) { t.Usage = agents.Sum(t.Usage, usage) })
	}
	why, news := m.exhausted(ctx, team)
	if news { // it stays news, so that staff are alerted when the first customer is turned away
		m.mu.Lock()
		m.today(team).reached = false
		m.mu.Unlock()
	}
	if why != "" {
		return agents.LimitError(why)
	}
	return nil
}

// Customer is who tools are told that they act for. In a group that is nobody.
func (s Summary) Customer() agents.Customer {
	c := agents.Customer{Channel: s.Contact.Channel, Attributes: s.Attributes}
	switch {
	case c.Channel == API:
		c.ID = s.Contact.Username
	case !s.Contact.Group:
		c.ID, c.Name, c.Phone = s.Contact.Chat, s.Contact.Name, s.Contact.Phone
	}
	return c
}
