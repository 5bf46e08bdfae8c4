package telegram_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
)

func TestAChatIDResolvesToTheContactThatItsMessagesComeFrom(t *testing.T) {
	f := newFixture(groups(telegram.All))
	f.api.Say(chat, "hello")
	f.api.Push("message", inGroup(1, `"text":"hello"`))
	messages := heard(t, f)
	for i, to := range []string{" 05000000042 ", "-100500"} {
		contact, err := f.Resolve(t.Context(), to)
		require.NoError(t, err)
		contact.Language = messages[i].From.Language // which only a message tells
		assert.Equal(t, messages[i].From, contact)
	}
}

func TestWhatABotCannotWriteToIsABadRequest(t *testing.T) {
	for to, want := range map[string]string{
		"+5000000042": "phone number", "@ana_ruiz": "needs a chat ID", "": "needs a chat ID", "0": "needs a chat ID",
		"-100500": "groups are off", "7": "someone who has started it",
	} {
		_, err := newFixture().Resolve(t.Context(), to)
		require.ErrorIs(t, err, channels.ErrBadRequest, to)
		assert.ErrorContains(t, err, want)
	}
}

func TestAChatIDResolvesWhileTelegramIsDown(t *testing.T) {
	f := newFixture()
	f.api.Refuse("getChat", telegramtest.BadGateway)
	contact, err := f.Resolve(t.Context(), ana.Chat)
	require.NoError(t, err)
	assert.Equal(t, ana, contact.Address)
}
