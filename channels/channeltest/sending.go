package channeltest

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"strings"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
)

func markedUpReplyArrives(c *trial) {
	literals := []string{"20*30*40 cm", "2 * 3 * 4", "order_no_7", "<size>", "5 < 6 > 4", "R&D", `C:\Users\_ana`, "👩‍🔧"}
	markdown := "# Your bike\n\nIt is **ready**, code `AB-7`.\n\n- " + strings.Join(literals, "\n- ") + "\n\nGoodbye"
	require.NoError(c, c.reply(c.hear(c.Write(Ana, "hello")), markdown))

	shown := c.readUntil("Goodbye")
	for _, want := range append(literals, "Your bike", "ready", "AB-7") {
		assert.Contains(c, visible(shown), visible(want))
	}
	assert.NotContains(c, shown, "**", "Markdown is turned into the platform's own formatting")
}

// visible drops what takes no room, which a platform with no escapes needs to keep a mark from being read as one.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
}

func longReplyArrives(c *trial) {
	words := make([]string, 2000)
	for i := range words {
		words[i] = fmt.Sprint("é🚲", i)
	}
	require.NoError(c, c.reply(c.hear(c.Write(Ana, "hello")), strings.Join(words, " ")))
	assert.Equal(c, words, strings.Fields(c.readUntil(words[len(words)-1])))
}

// readUntil joins the replies to Ana, up to the one that holds the last word.
func (c *trial) readUntil(last string) string {
	var texts []string
	for len(texts) == 0 || !strings.Contains(texts[len(texts)-1], last) {
		texts = append(texts, c.Next(Ana).Text)
	}
	return strings.Join(texts, "\n")
}

func fileIsSent(c *trial, file File) {
	require.NoError(c, c.gateway.SendFile(c.Context(), c.Channel, c.hear(c.Write(Ana, "hello")), file))
	shown := c.Next(Ana).File
	assert.Equal(c, file.Medium, shown.Medium)
	if file.Medium == channels.Document {
		assert.Equal(c, file.Name, shown.Name)
	}
	c.assertSameBytes(file.Data, shown.Data)
}

func failureIsSorted(c *trial, want channels.Failure) {
	ana := c.hear(c.Write(Ana, "hello"))
	c.Refuse(want)
	err := c.reply(ana, "refused")
	var failure *channels.SendError
	require.ErrorAs(c, err, &failure)
	assert.Equal(c, want, failure.Failure, err.Error())
	c.assertNoSecret(err)
	if want == channels.RateLimited {
		assert.Positive(c, failure.RetryAfter)
	}

	require.NoError(c, c.reply(ana, "taken"), "the channel works again")
	if want != channels.Unknown {
		assert.Equal(c, "taken", c.Next(Ana).Text, "the channel made one attempt only")
	}
}

// Sample is a file of about 100 KB, which no single read or buffer holds.
func Sample(medium channels.Medium) File {
	noise := image.NewGray(image.Rect(0, 0, 400, 300))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // it never fails
	switch medium {
	case channels.Photo:
		var photo bytes.Buffer
		_ = jpeg.Encode(&photo, noise, nil) // nor does a write to a buffer
		return File{medium, "bike.jpg", "image/jpeg", photo.Bytes()}
	case channels.Voice:
		return File{medium, "note.ogg", "audio/ogg", append([]byte("OggS\x00"), noise.Pix...)}
	}
	return File{medium, "factura nº 7.pdf", "application/pdf", append([]byte("%PDF-1.7\n"), noise.Pix...)}
}

// assertSameBytes spares a failure the print of both files.
func (c *trial) assertSameBytes(want, got []byte) {
	c.Helper()
	assert.True(c, bytes.Equal(want, got), "the file's %d bytes became %d others", len(want), len(got))
}
