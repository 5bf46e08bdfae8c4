package storetest

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/sessions"
)

// FullDisk writes to a store with less than 4 MB of room until it fails. Then free makes room, and returns the store to go on with.
// Each write must be there whole or not at all, and each that was acknowledged must be there.
func FullDisk(t *testing.T, store sessions.Store, free func() sessions.Store) {
	arrival := func(n int) sessions.Arrival {
		a := Arrival(strconv.Itoa(n), "one", "two")
		a.Blobs = []sessions.Blob{{Name: "photo", Data: make([]byte, 8<<10)}}
		return a
	}
	acknowledged := 0
	for ; ; acknowledged++ {
		require.Less(t, acknowledged, 500, "the disk never filled up")
		if _, err := store.Accept(t.Context(), []sessions.Arrival{arrival(acknowledged)}); err != nil {
			break
		}
	}
	require.Positive(t, acknowledged)

	s := &suite{T: t, Assertions: require.New(t), store: free()}
	s.accept(arrival(acknowledged)) // as its platform would
	for n := range acknowledged + 1 {
		s.Zero(s.accept(arrival(n)))
		s.Equal([]string{"one", "two"}, bodies(s.get(strconv.Itoa(n)).Inbox))
		photo, err := s.store.Blob(t.Context(), arrival(n).Session, "photo")
		s.NoError(err)
		s.Len(photo, 8<<10)
	}
}
