package telegram_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
)

func TestOnlyAFileThatCanNeverBeFetchedIsGivenUp(t *testing.T) {
	for _, c := range []struct {
		method    string
		refusal   telegramtest.Refusal
		permanent bool
	}{
		{"getFile", telegramtest.BadRequest("file is too big"), true},
		{"getFile", telegramtest.BadRequest("invalid file_id"), true},
		{"getFile", telegramtest.BadRequest("wrong file_id or the file is temporarily unavailable"), false},
		{"getFile", telegramtest.Flood(1), false},
		{"getFile", telegramtest.Unauthorized, false},
		{"download", telegramtest.Refusal{Code: 404, Page: "no " + telegramtest.Token}, false},
		{"download", telegramtest.Refusal{Hang: true}, false},
	} {
		onFakeClock(t, func(t *testing.T, f fixture) {
			f.api.Post(chat, `"voice":{`+f.api.Upload([]byte("sound"))+`}`)
			f.api.Refuse(c.method, c.refusal)
			_, err := f.Fetch(t.Context(), *heard(t, f)[0].Attachment)

			require.ErrorContains(t, err, c.refusal.Description)
			assert.NotContains(t, err.Error(), tokenTail)
			failure, sorted := errors.AsType[*channels.SendError](err)
			assert.Equal(t, c.permanent, sorted && failure.Failure == channels.Permanent, err.Error())
		})
	}
}

func TestADownloadThatBreaksOffIsExplainedWithoutItsAddress(t *testing.T) {
	api := telegramtest.New()
	api.Upload([]byte("sound"))
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/file/") {
			panic(http.ErrAbortHandler)
		}
		api.ServeHTTP(w, r)
	})
	_, err := onLoopback(t, url, telegramtest.Token).Fetch(t.Context(), channels.Attachment{Ref: []byte("1")})
	require.ErrorContains(t, err, "telegram download")
	assert.NotContains(t, err.Error(), "/file/")
}

func outgoing(name, mime string, size int) channels.Outgoing {
	return channels.Outgoing{Part: conversation.Part{File: &conversation.File{Name: name, MIME: mime}}, Data: make([]byte, size)}
}

func TestAPictureThatTelegramWillNotShowGoesAsADocument(t *testing.T) {
	api := telegramtest.Start(t)
	api.Say(chat, "hello")
	bot := onLoopback(t, api.URL, telegramtest.Token)
	api.Refuse("sendPhoto", telegramtest.BadRequest("PHOTO_INVALID_DIMENSIONS"))
	for _, part := range []channels.Outgoing{
		outgoing("", "image/png", 1), outgoing("a\"\r\nb.svg", "image/svg+xml", 1), outgoing("large.jpg", "image/jpeg", 10<<20+1),
	} {
		require.NoError(t, bot.Send(t.Context(), recipient(ana), part))
		sent := api.Next(t, chat).File
		assert.False(t, sent.Photo)
		assert.Equal(t, len(part.Data), len(sent.Data))
	}
	assert.Equal(t, 1, api.Calls("sendPhoto"))
}

func TestFailedUploadsAreSortedAndNotRepeated(t *testing.T) {
	for refusal, want := range map[telegramtest.Refusal]channels.Failure{
		telegramtest.Flood(7): channels.RateLimited, telegramtest.Blocked: channels.Permanent, telegramtest.BadGateway: channels.Unknown,
	} {
		f := newFixture()
		f.api.Refuse("sendPhoto", refusal)
		assertFailure(t, want, f.Send(t.Context(), recipient(ana), outgoing("a.jpg", "image/jpeg", 1)))
		assert.Empty(t, f.api.Sent(chat))
	}
}
