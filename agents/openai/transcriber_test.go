package openai_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

func newTranscriber(t *testing.T) (agents.Transcriber, *openaitest.Server) {
	server := openaitest.New(t, openaitest.InOrder())
	transcriber, err := openai.NewTranscriber(filledIn(t, server.URL, openai.Options{}))
	require.NoError(t, err)
	return transcriber, server
}

func TestARecordingIsUploadedUnderANameThatProvidersTake(t *testing.T) {
	for _, c := range []struct{ name, mime, want string }{
		{"file_12.oga", "audio/ogg", "voice.ogg"},
		{"", "audio/ogg; codecs=opus", "voice.ogg"},
		{"PTT-0001.OPUS", "application/octet-stream", "voice.ogg"},
		{"note.oga", "", "voice.ogg"},
		{"misnamed.wav", "audio/mpeg", "voice.mp3"},
		{"../a\"\r\n", "audio/x-m4a", "voice.m4a"},
		{"", "Audio/X-WAV", "voice.wav"},
		{"", "video/mp4", "voice.mp4"},
	} {
		transcriber, server := newTranscriber(t)

		text, err := transcriber.Transcribe(t.Context(), c.name, c.mime, []byte(" ¿Abren hoy?\n"))

		require.NoError(t, err)
		assert.Equal(t, "¿Abren hoy?", text)
		assert.Equal(t, c.want, server.Recordings()[0].Name)
	}
}

func TestARecordingThatCannotWorkIsRefusedWithoutACall(t *testing.T) {
	transcriber, server := newTranscriber(t)
	for says, c := range map[string]struct {
		mime string
		size int
	}{"is empty": {"audio/ogg", 0}, "larger than 25 MB": {"audio/ogg", 25_000_001}, `"audio/midi"`: {"audio/midi", 1}} {
		_, err := transcriber.Transcribe(t.Context(), "", c.mime, make([]byte, c.size))

		assert.False(t, failureOf(t, err).Temporary)
		assert.ErrorContains(t, err, says)
	}
	assert.Zero(t, server.Connections())
}

func TestATranscriptionFailsAsACompletionDoes(t *testing.T) {
	transcriber, server := newTranscriber(t)
	for _, c := range []failureCase{
		{openaitest.Fail(429, "", "Key "+openaitest.Key), temporary, "Key [secret]"},
		{openaitest.Fail(200, "invalid_request_error", "Corrupt"), final, "Corrupt"},
		{openaitest.Reply{Body: `{}`}, temporary, "no transcript"},
	} {
		server.Queue(c.reply)

		_, err := transcriber.Transcribe(t.Context(), "", "audio/ogg", []byte("Hello"))

		assert.Equal(t, c.temporary, failureOf(t, err).Temporary)
		assert.ErrorContains(t, err, c.says)
	}
}
