// Package record encodes the values that every store keeps as bytes.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	fast "github.com/segmentio/encoding/json" // for reading only: it writes what omitzero leaves out

	"switchboard/conversation"
	"switchboard/sessions"
)

// Session is a stored session, without its inbox's items.
type Session struct {
	ID                   sessions.ID
	Contact, State       []byte // State is empty until the first save
	LastMessage          int64  // in Unix microseconds
	InboxFirst, InboxEnd int64
}

// Decode reads the session.
func (r Session) Decode(items [][]byte) (sessions.Session, error) {
	s := sessions.Session{
		ID:          r.ID,
		LastMessage: time.UnixMicro(r.LastMessage),
		Inbox:       sessions.Inbox{First: r.InboxFirst, End: r.InboxEnd, Items: items},
	}
	err := fast.Unmarshal(r.Contact, &s.Contact)
	if len(r.State) > 0 {
		err = errors.Join(err, fast.Unmarshal(r.State, &s.State))
	}
	if err != nil {
		return s, fmt.Errorf("decoding session %s: %w", r.ID, err)
	}
	return s, nil
}

// Contact encodes a contact.
func Contact(c conversation.Contact) []byte { return encode(&c) }

// State encodes a session's state.
func State(s sessions.State) []byte { return encode(&s) }

// Line is a stored line.
type Line = sessions.StoredLine

// Lines encodes lines.
func Lines(lines []conversation.Line) []Line {
	records := make([]Line, len(lines))
	for i := range lines {
		records[i] = Line{Seq: lines[i].Seq, Line: encode(&lines[i])}
		if run := lines[i].Run; run != nil {
			records[i].Run = encode(run)
		}
	}
	return records
}

// DecodeLine reads a line.
func DecodeLine(r Line) (line conversation.Line, err error) {
	err = fast.Unmarshal(r.Line, &line)
	if len(r.Run) > 0 {
		err = errors.Join(err, fast.Unmarshal(r.Run, &line.Run))
	}
	for note := range strings.Lines(r.Notes) {
		line.Notes = append(line.Notes, strings.TrimSuffix(note, "\n"))
	}
	if err != nil {
		return line, fmt.Errorf("decoding line %d: %w", r.Seq, err)
	}
	return line, nil
}

func encode[T conversation.Contact | conversation.Line | conversation.Run | sessions.State](value *T) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err) // these types hold only text, finite numbers and times from our own clock
	}
	return raw
}

// Names is the range of names that a query selects: from the first up to, but not including, the second.
func Names(q sessions.Query) (from, to string) {
	from, to = q.Prefix, q.Prefix+"\xff" // no text holds that byte
	switch {
	case q.After == "":
		return from, to
	case q.Reverse:
		return from, min(to, q.After)
	default:
		return max(from, q.After+"\x00"), to
	}
}
