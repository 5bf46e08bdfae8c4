package whatsapp_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkTurn is the channel's share of a turn: whatsmeow decrypts a message and stores its keys, and a reply goes as far
// as the socket. Encrypting that reply is behind the socket, and does not count.
func BenchmarkTurn(b *testing.B) {
	f := newFixture(b)
	f.start()
	f.link(shop)
	socket := f.latest()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		stanza := f.from(ana, text("Is my bike ready?"))
		b.StartTimer()
		socket.internals().HandleEncryptedMessage(socket.ctx, stanza)
		require.NoError(b, f.send(toAna, strconv.Itoa(i)))
	}
	require.Len(b, f.gateway.Messages(), b.N)
}
