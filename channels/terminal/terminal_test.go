package terminal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/terminal"
	"switchboard/conversation"
)

func TestAReplyWithFilesIsOneReplyThatNamesThem(t *testing.T) {
	gateway, channel := channeltest.NewGateway(), terminal.New()
	gateway.Receive(t, channel)
	file := channeltest.File{Name: "quote.pdf", Data: make([]byte, 2048)}
	for _, words := range []string{"Here it is", "", "And again"} {
		answered := make(chan int64)
		go func() {
			seq, err := channel.Ask(t.Context(), "/human")
			assert.NoError(t, err)
			answered <- seq
		}()
		asked := gateway.Next(t)
		assert.Equal(t, channels.Person, asked.Kind)
		require.NoError(t, gateway.SendLine(t.Context(), channel, asked, conversation.Line{Text: words}, file, file))

		lines, _, err := gateway.Transcript(t.Context(), terminal.Address, <-answered, 10)
		require.NoError(t, err)
		require.Len(t, lines, 1)
		assert.Regexp(t, "^"+words+`(\n?\[file: quote.pdf, 2.0 KiB]){2}$`, terminal.Text(lines[0]))
	}
}
