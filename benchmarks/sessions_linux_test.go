package benchmarks

import (
	"bytes"
	"log/slog"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/sqlite"
)

// turnsInWindow is how many small turns the default window holds.
var turnsInWindow = 24_000 / (agents.Size(conversation.Line{Text: small.question}) + agents.Size(conversation.Line{Text: small.answer}))

// BenchmarkSession compares a Telegram turn in a long session, and one in a crowded store, with one in a session that just
// fills the window. A round takes a prompt from half a window to a whole one three times, so both sides send and
// summarise as much.
func BenchmarkSession(b *testing.B) {
	l := load{exchange: small, chats: 20, turns: 3 * (turnsInWindow/2 + 1), returning: true}
	brief, full, long := converse(b, 1), converse(b, turnsInWindow), converse(b, 1000)
	for _, store := range stores {
		for _, c := range []struct {
			name   string
			copies []copies
		}{
			{"2000-messages", []copies{{long, l.chats}}},
			{"100000-others", []copies{{full, l.chats}, {brief, 100_000}}},
		} {
			b.Run(store+"/"+c.name, func(b *testing.B) {
				subject, base := startWith(b, store, c.copies...), startWith(b, store, copies{full, l.chats})
				l.compare(b, side{subject, viaTelegram}, side{base, viaTelegram})
				for _, g := range []*gateway{subject, base} {
					require.Greater(b, len(g.model.Await(1).Messages), turnsInWindow/2, "the stored sessions are continued")
				}
			})
		}
	}
}

// converse returns the session that a real conversation with the first chat leaves.
func converse(b *testing.B, turns int) (session sessions.StoredSession) {
	g := newGateway(b, "sqlite", small).start("")
	viaTelegram(g, firstChat, small.question, turns)
	g.stop()
	g.withStore(func(store sessions.Store) error {
		return store.Export(b.Context(), func(r sessions.Record) error {
			if r.Session != nil {
				session = *r.Session
			}
			return nil
		})
	})
	require.Len(b, session.Lines, 2*turns)
	return session
}

type copies struct {
	of    sessions.StoredSession
	count int
}

// startWith starts a gateway whose store has these sessions, under the chats from the first on.
func startWith(b *testing.B, store string, all ...copies) *gateway {
	g, chat := newGateway(b, store, small), firstChat
	records := func(yield func(sessions.Record, error) bool) {
		for _, c := range all {
			for range c.count {
				session, name := c.of, strconv.Itoa(chat)
				session.ID = sessions.IDOf(conversation.Address{Channel: session.Channel, Account: telegramtest.BotID, Chat: name})
				session.Contact = bytes.ReplaceAll(session.Contact, []byte(strconv.Itoa(firstChat)), []byte(name))
				if chat++; !yield(sessions.Record{Session: &session}, nil) {
					return
				}
			}
		}
	}
	g.withStore(func(store sessions.Store) error { return store.Import(b.Context(), records) })
	return g.start("")
}

// withStore opens the store of a gateway that is not running.
func (g *gateway) withStore(use func(sessions.Store) error) {
	var store sessions.Store
	var err error
	if g.redis != "" {
		store, err = redis.Open(g.b.Context(), g.redis, slog.New(slog.DiscardHandler))
	} else {
		store, err = sqlite.Open(g.b.Context(), g.dir)
	}
	require.NoError(g.b, err)
	require.NoError(g.b, use(store))
	require.NoError(g.b, store.Close())
}
