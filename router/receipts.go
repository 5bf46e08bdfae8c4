package router

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// A receipt is kept as a note on its part's line: "DELIVERY KEY".

// partKey holds the way back to the part's line. The time tells it from a part of a session that has since been erased.
func partKey(id sessions.ID, line int64, index int, at time.Time) string {
	return string(id) + "." + strconv.FormatInt(line, 36) + "." + strconv.Itoa(index) + "." + strconv.FormatInt(at.UnixMicro(), 36)
}

type partPlace struct {
	session sessions.ID
	line    int64
	first   bool // of its line's parts
	at      int64
}

var keyShape = regexp.MustCompile(`^([` + sessions.Alphabet + `]{24})\.([0-9a-z]{1,12})\.(\d{1,6})\.([0-9a-z]{1,12})$`)

// placeOf reads a key, which in a receipt may be anything.
func placeOf(key string) (_ partPlace, ours bool) {
	fields := keyShape.FindStringSubmatch(key)
	if fields == nil {
		return partPlace{}, false
	}
	line, _ := strconv.ParseInt(fields[2], 36, 64) // twelve digits always fit
	at, _ := strconv.ParseInt(fields[4], 36, 64)
	return partPlace{sessions.ID(fields[1]), line, fields[3] == "0", at}, true
}

// undelivered is a platform's late word that a part has failed.
type undelivered struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Confirm implements channels.Gateway.
func (rt *route) Confirm(ctx context.Context, receipts ...channels.Receipt) error {
	var notes []sessions.Note
	for _, receipt := range receipts {
		place, ours := placeOf(receipt.Key)
		if !ours {
			continue
		}
		notes = append(notes, sessions.Note{Session: place.session, Line: place.line, Text: string(receipt.Delivery) + " " + receipt.Key})
		if receipt.Delivery == channels.Failed {
			if err := rt.fail(ctx, place.session, receipt); err != nil {
				return err
			}
		}
	}
	if len(notes) == 0 {
		return nil
	}
	return rt.router.store.Annotate(ctx, notes)
}

func (rt *route) fail(ctx context.Context, id sessions.ID, receipt channels.Receipt) error {
	session, err := rt.router.store.Get(ctx, id)
	if err == nil && session.Contact.Channel == rt.Name {
		reason := cmp.Or(shorten(receipt.Reason, 500), "the platform gave no reason")
		it := item{Message: channels.Message{ID: "failed:" + receipt.Key}, Undelivered: &undelivered{receipt.Key, reason}}
		_, err = rt.router.enqueue(ctx, id, session.Contact, it, nil)
	}
	if errors.Is(err, sessions.ErrNotFound) {
		return nil
	}
	return err
}

func (t *turn) markUndelivered() error {
	failure := t.w.inbox[0].Undelivered
	place, _ := placeOf(failure.Key)
	t.Consume = 1
	return t.amend(place.line, func(line *conversation.Line) {
		if place.at >= line.At.UnixMicro() && isReply(*line) {
			t.undelivered(line, failure.Reason)
		}
	})
}

// confirmed reports whether the platform has vouched for a part whose last attempt may have arrived.
func (w *worker) confirmed(part conversation.Part) (bool, error) {
	if w.state.Retry.Unknown == 0 && !w.inherits {
		return false, nil
	}
	lines, err := w.lines(sessions.Span{From: part.Line, To: part.Line + 1, Details: true})
	return len(lines) > 0 && slices.ContainsFunc(lines[0].Notes, func(note string) bool { return strings.HasSuffix(note, " "+part.Key) }), err
}

func isReply(line conversation.Line) bool {
	return line.Role != conversation.Customer && line.Role != conversation.Note
}

// deliveryOf is how far a line has got, or "" if it is no reply.
func deliveryOf(line conversation.Line, state sessions.State) channels.Delivery {
	switch {
	case !isReply(line):
		return ""
	case line.Problem != "":
		return channels.Failed
	case slices.ContainsFunc(state.Outbox, func(p conversation.Part) bool { return p.Line == line.Seq }):
		return channels.Pending
	}
	for _, delivery := range []channels.Delivery{channels.Read, channels.Delivered} {
		for _, note := range line.Notes {
			key, is := strings.CutPrefix(note, string(delivery)+" ")
			if place, _ := placeOf(key); is && place.at >= line.At.UnixMicro() {
				return delivery
			}
		}
	}
	return channels.Sent
}
