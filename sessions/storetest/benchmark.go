package storetest

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

var (
	sentence = strings.Repeat("A few words. ", 10)
	labels   = []sessions.Label{"channel:telegram", "state:bot", "agent:sales"}
)

// BenchmarkReads times what the console reads, and an erasure, among 1,000 sessions and among 100,000.
func BenchmarkReads(b *testing.B, open func(*testing.B) sessions.Store) {
	const page, lines = 50, 6
	for _, count := range []int{1000, 100_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			store := open(b)
			populate(b, store, count, lines)
			for name, label := range map[string]sessions.Label{"list": "", "label": "tenth:3"} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						list, err := store.List(b.Context(), label, sessions.Cursor{}, page)
						require.NoError(b, err)
						require.Len(b, list, page)
					}
				})
			}
			b.Run("session", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					session, err := store.Get(b.Context(), id(strconv.Itoa(i*7919%count)))
					require.NoError(b, err)
					transcript, err := store.Lines(b.Context(), session.ID, sessions.Span{To: session.State.Lines, Details: true})
					require.NoError(b, err)
					require.Len(b, transcript, lines)
				}
			})
			b.Run("erase", func(b *testing.B) {
				erase := func(chat string) {
					_, err := store.Accept(b.Context(), []sessions.Arrival{Arrival(chat, sentence)})
					require.NoError(b, err)
					require.NoError(b, store.Erase(b.Context(), id(chat)))
				}
				start := time.Now()
				erase("first")
				first := time.Since(start)
				for i := 0; b.Loop(); i++ {
					erase(fmt.Sprint("gone", i))
				}
				b.ReportMetric(first.Seconds(), "s/first")
			})
		})
	}
}

func populate(b *testing.B, store sessions.Store, count int, lines int64) {
	var transcript []conversation.Line
	for seq := range lines {
		transcript = append(transcript, conversation.Line{Seq: seq, Text: sentence})
	}
	stored := sessions.StoredSession{Channel: channel, State: record.State(sessions.State{Lines: lines}), Lines: record.Lines(transcript)}
	require.NoError(b, store.Import(b.Context(), func(yield func(sessions.Record, error) bool) {
		for i, more := 0, true; i < count && more; i++ {
			chat := strconv.Itoa(i)
			stored.ID, stored.Contact, stored.LastMessage = id(chat), record.Contact(contact(chat)), time.Now().UnixMicro()
			stored.Places = map[sessions.Label]int64{sessions.Label(fmt.Sprint("tenth:", i%10)): stored.LastMessage}
			more = yield(sessions.Record{Session: &stored}, nil)
		}
	}))
}

// BenchmarkTurn times the three writes of a turn, with many customers writing at once. Each joins a few lists anew.
func BenchmarkTurn(b *testing.B, store sessions.Store) {
	var customers atomic.Int64
	b.ReportAllocs()
	b.SetParallelism(32)
	b.RunParallel(func(turns *testing.PB) {
		customer := customers.Add(1)
		for i := 0; turns.Next(); i++ {
			arrival := Arrival(fmt.Sprint(customer, "/", i%16), strconv.Itoa(i)+sentence)
			arrival.Claim = true
			receipts, err := store.Accept(b.Context(), []sessions.Arrival{arrival})
			require.NoError(b, err)
			work := *receipts[0].Work
			lines := turn()
			lines[0].Seq, lines[1].Seq = work.State.Lines, work.State.Lines+1
			state := sessions.State{Lines: work.State.Lines + 2, Outbox: []conversation.Part{{Payload: []byte(sentence)}}}
			_, err = store.Save(b.Context(), by(work, sessions.Change{State: state, Consume: 1, Lines: lines, Join: labels}))
			require.NoError(b, err)
			state.Outbox = nil
			_, err = store.Save(b.Context(), by(work, sessions.Change{Number: 2, State: state, Release: true}))
			require.NoError(b, err)
		}
	})
}
