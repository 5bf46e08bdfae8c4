package whatsappcloud

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// retention is how long Meta repeats a post that is not acknowledged.
const retention = 7 * 24 * time.Hour

// notification is the little that the gateway reads of a post.
type notification struct {
	Object  string `json:"object"`
	Entries []struct {
		Changes []struct {
			Field string `json:"field"`
			Value news   `json:"value"`
		} `json:"changes"`
	} `json:"entry"`
}

// news is what happened at one number.
type news struct {
	Metadata struct {
		PhoneNumberID string `json:"phone_number_id"`
	} `json:"metadata"`
	People   []person  `json:"contacts"`
	Messages []message `json:"messages"`
	Echoes   []message `json:"message_echoes"` // what staff sent from the Business app
	Statuses []status  `json:"statuses"`
}

type person struct {
	UserID  string `json:"user_id"`
	Phone   string `json:"wa_id"`
	Profile struct {
		Name     string `json:"name"`
		Username string `json:"username"`
	} `json:"profile"`
}

type message struct {
	ID         string  `json:"id"`
	From       string  `json:"from"`
	FromUserID string  `json:"from_user_id"`
	To         string  `json:"to"`
	ToUserID   string  `json:"to_user_id"`
	Group      string  `json:"group_id"`
	Timestamp  seconds `json:"timestamp"`
	body
}

type status struct {
	Status string  `json:"status"`
	Tag    string  `json:"biz_opaque_callback_data"`
	Errors []fault `json:"errors"`
}

// seconds is a Unix time, quoted or not. It stays zero if it is anything else.
type seconds time.Time

func (s *seconds) UnmarshalJSON(data []byte) error {
	if unix, err := strconv.ParseUint(strings.Trim(string(data), `"`), 10, 33); err == nil && unix > 0 {
		*s = seconds(time.Unix(int64(unix), 0))
	}
	return nil
}

// read adds the news to a batch.
func (n *Number) read(b batch, v *news) batch {
	people := map[string]*person{} // by either ID
	for i, p := range v.People {
		people[p.UserID], people[p.Phone] = &v.People[i], &v.People[i]
	}
	delete(people, "")

	for i := range v.Messages {
		m := &v.Messages[i]
		b.messages = n.appendSigned(b.messages, m, n.customer(m.FromUserID, m.From, people), m.fromCustomer(m.ID))
	}
	for i := range v.Echoes {
		m := &v.Echoes[i]
		b.messages = n.appendSigned(b.messages, m, n.customer(m.ToUserID, m.To, people), m.fromStaff())
	}
	for _, s := range v.Statuses {
		if receipt, ok := n.receipt(s); ok {
			b.receipts = append(b.receipts, receipt)
		}
	}
	return b
}

// customer fills in what a message leaves out from the people who are listed beside it.
func (n *Number) customer(user, digits string, people map[string]*person) conversation.Contact {
	listed := cmp.Or(people[user], people[digits], &person{})
	phone, _ := channels.Phone(cmp.Or(digits, listed.Phone))
	contact := n.contact(cmp.Or(user, listed.UserID), phone)
	contact.Name, contact.Username = listed.Profile.Name, strings.TrimPrefix(listed.Profile.Username, "@")
	return contact
}

// appendSigned adds what was said in m, under its ID, customer and time.
func (n *Number) appendSigned(messages []channels.Message, m *message, customer conversation.Contact, said []channels.Message) []channels.Message {
	if m.Group != "" {
		return messages
	}
	if m.ID == "" || customer.Chat == "" {
		n.log.Warn("dropped a message that has no ID or names no customer", "message", m.ID)
		return messages
	}
	id := m.ID
	for _, one := range said {
		one.ID, one.RetriedFor, one.From, one.SentAt = id, retention, customer, time.Time(m.Timestamp)
		messages, id = append(messages, one), id+"/caption"
	}
	return messages
}

var deliveries = map[string]channels.Delivery{
	"sent": channels.Sent, "delivered": channels.Delivered, "read": channels.Read, "played": channels.Read, "failed": channels.Failed,
}

// receipt is false for a status that says nothing of a part. A failure that will hit every send is reported too.
func (n *Number) receipt(s status) (channels.Receipt, bool) {
	key, partial := strings.CutSuffix(s.Tag, unfinished)
	receipt := channels.Receipt{Key: key, Delivery: deliveries[s.Status]}
	if receipt.Delivery != channels.Failed {
		return receipt, key != "" && receipt.Delivery != "" && !partial
	}
	receipt.Reason = "WhatsApp gave no reason"
	if len(s.Errors) > 0 && s.Errors[0].Code != nil {
		why := n.graph.explain(s.Errors[0])
		if why.blocks {
			n.report(why)
		}
		receipt.Reason = why.text
	}
	return receipt, key != ""
}
