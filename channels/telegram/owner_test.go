package telegram_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels/telegram/telegramtest"
)

func TestOnlyPollingNeedsAnOwner(t *testing.T) {
	receives, sends := newFixture().OwnerOnly()
	assert.True(t, receives)
	assert.False(t, sends)
	receives, sends = newFixture(byWebhook).OwnerOnly()
	assert.False(t, receives || sends)
}

func TestPollingPassesToAnotherGatewayAndBack(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		var said []string
		for _, next := range []fixture{f.restarted(), f} {
			f.api.Say(chat, "before")
			f.api.AwaitIdle(t)
			g.stop()
			f.api.Say(chat, "between")
			g.run(t, next)
			f.api.AwaitIdle(t)
			said = append(said, "before", "between")
		}
		assert.Equal(t, said, g.Texts())
		assert.Len(t, g.Offered(), len(said))
		assert.Equal(t, []string{"up", "up", "up"}, g.reports())
	})
}

func TestAGatewayThatNeverReceivedCanDoAllTheRest(t *testing.T) {
	onFakeClock(t, func(t *testing.T, owner fixture) {
		owner.api.Post(chat, `"voice":{`+owner.api.Upload([]byte("sound"))+`}`)
		m, other := heard(t, owner)[0], owner.restarted(streaming)

		file, err := other.Fetch(t.Context(), *m.Attachment)
		require.NoError(t, err)
		sound, err := io.ReadAll(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		assert.Equal(t, "sound", string(sound))

		contact, err := other.Resolve(t.Context(), ana.Chat)
		require.NoError(t, err)
		assert.Equal(t, m.From.Address, contact.Address)

		require.NoError(t, other.Typing(t.Context(), recipient(ana)))
		assert.Equal(t, "typing", owner.api.NextAction(t, chat))
		other.Preview(t.Context(), ana)("It is")
		pass(0)
		assert.Equal(t, []telegramtest.Sent{{Text: "It is"}}, owner.api.Drafts(chat))
		require.NoError(t, reply(t.Context(), other, ana, "It is ready"))
		assert.Equal(t, "It is ready", owner.api.Next(t, chat).Text)
	})
}
