package router

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/sessions"
)

func FuzzAPartsKeyLeadsBackToItsLine(f *testing.F) {
	f.Add("42", uint32(0), uint16(0), uint32(1799000000))
	f.Add(strings.Repeat("a", 24)+".zzzzzzzzzzzz.1.zzzzzzzzzzzz", uint32(1<<31), uint16(65535), uint32(0))
	f.Fuzz(func(t *testing.T, text string, line uint32, index uint16, unix uint32) {
		id, at := sessions.IDOf(conversation.Address{Chat: text}), time.Unix(int64(unix), 0)
		place, ours := placeOf(partKey(id, int64(line), int(index), at))
		require.True(t, ours)
		require.Equal(t, partPlace{id, int64(line), index == 0, at.UnixMicro()}, place)

		if place, ours := placeOf(text); ours { // a receipt may hold anything
			require.Len(t, place.session, len(id))
			require.GreaterOrEqual(t, place.line, int64(0))
		}
	})
}
