package redis

import (
	"strconv"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// reply is a script's list of strings, read from the front.
type reply []string

func replyOf(c *call) (reply, error) { return c.reply.StringSlice() }

func (r *reply) text() (next string) {
	if len(*r) > 0 {
		next, *r = (*r)[0], (*r)[1:]
	}
	return next
}

func (r *reply) number() int64 {
	n, _ := strconv.ParseInt(r.text(), 10, 64) // only our scripts write these fields
	return n
}

func (r *reply) flag() bool { return r.text() == "1" }

func (r *reply) inbox() sessions.Inbox {
	inbox := sessions.Inbox{First: r.number(), End: r.number()}
	for len(*r) > 0 {
		inbox.Items = append(inbox.Items, []byte(r.text()))
	}
	return inbox
}

func (r *reply) session(id sessions.ID) (sessions.Session, error) {
	stored := record.Session{ID: id, Contact: []byte(r.text()), State: []byte(r.text()), LastMessage: r.number()}
	inbox := r.inbox()
	stored.InboxFirst, stored.InboxEnd = inbox.First, inbox.End
	return stored.Decode(inbox.Items)
}

func (r *reply) work(id sessions.ID) (work sessions.Work, err error) {
	work.Fence, work.Abandoned = r.number(), r.flag()
	work.Session, err = r.session(id)
	return work, err
}

// stringsOf is an HMGET's reply, with "" for a missing field.
func stringsOf(values []any) reply {
	texts := make(reply, len(values))
	for i, value := range values {
		texts[i], _ = value.(string)
	}
	return texts
}
