package storetest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Erasure has many customers write, so that the store moves their data about, and erases half of them.
// Then nothing of those may be in what raw returns: all the store's bytes, read while it is open.
// Between the two, meanwhile returns the store to go on with.
func Erasure(t *testing.T, store sessions.Store, raw func() []byte, meanwhile func() sessions.Store) {
	const chats, turns = 200, 4
	each := func(do func(chat int, marker string)) {
		var all sync.WaitGroup
		for chat := range chats {
			all.Go(func() { do(chat, fmt.Sprintf("MARKER%03d", chat)) })
		}
		all.Wait()
	}
	for turn := range int64(turns) {
		each(func(chat int, marker string) {
			markedTurn(t, store, marker, turn, rand.New(rand.NewPCG(uint64(chat), uint64(turn))))
		})
	}
	left := func() map[string]bool {
		markers := map[string]bool{}
		for _, marker := range regexp.MustCompile(`MARKER\d{3}`).FindAll(raw(), -1) {
			markers[string(marker)] = true
		}
		return markers
	}
	store = meanwhile()
	want := left()
	require.Len(t, want, chats)
	for marker := range want {
		if marker[len(marker)-1]%2 == 0 {
			delete(want, marker)
		}
	}

	each(func(_ int, marker string) {
		if !want[marker] {
			assert.NoError(t, store.Erase(t.Context(), id(marker)))
			assert.NoError(t, store.Write(t.Context(), sessions.Document{Kind: "case", Name: marker}))
		}
	})
	for marker := range left() {
		assert.True(t, want[marker], "%s is still there", marker)
		delete(want, marker)
	}
	assert.Empty(t, want, "these were not erased, and are gone")
}

// markedTurn puts a marker in every kind of value, at sizes that vary.
func markedTurn(t *testing.T, store sessions.Store, marker string, turn int64, random *rand.Rand) {
	text := func() string { return strings.Repeat(marker+" ", 1+random.IntN(1<<random.IntN(10))) }
	arrival := Arrival(marker, fmt.Sprint(turn, text()), fmt.Sprint(turn, "+", text()))
	arrival.Claim, arrival.Blobs = true, []sessions.Blob{{Name: marker + fmt.Sprint(turn), Data: []byte(text())}}
	receipts, err := store.Accept(t.Context(), []sessions.Arrival{arrival})
	if !assert.NoError(t, err) {
		return
	}
	_, err = store.Save(t.Context(), by(*receipts[0].Work, sessions.Change{
		Consume: 1, Release: true, State: sessions.State{Problem: text()}, Join: []sessions.Label{sessions.Label(marker + fmt.Sprint(turn))},
		Lines: []conversation.Line{{Seq: turn, Text: text(), Run: &conversation.Run{Agent: text()}}},
	}))
	assert.NoError(t, err)
	assert.NoError(t, store.Annotate(t.Context(), []sessions.Note{{Session: arrival.Session, Line: turn / 2, Text: text()}}))
	assert.NoError(t, store.Write(t.Context(), document("case", marker, 0, text())))
}
