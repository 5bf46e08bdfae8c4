package channeltest

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
)

func acknowledgedOnceStored(c *trial) {
	c.hear(c.Write(Ana, "hello"))
	c.gateway.Fail(errors.New("the disk is full"))
	offer := c.Write(Ana, "is it ready?")
	require.False(c, offer(), "acknowledged while the store was down")

	c.gateway.Fail(nil)
	require.True(c, offer())
	assert.Equal(c, []string{"hello", "is it ready?"}, c.gateway.Texts())
}

func retriesAreDropped(c *trial) {
	offer := c.Write(Ana, "yes")
	first := c.hear(offer)
	assert.NotEmpty(c, first.ID)
	assert.Positive(c, first.RetriedFor)

	require.True(c, offer(), "a retry is acknowledged too")
	require.Len(c, c.gateway.Messages(), 1)
	c.hear(c.Write(Ana, "yes"))
}

func messagesArriveIntact(c *trial) {
	said := []string{"¡Hola 👋🏽!", "a \"quote\" & <b>tag</b>\nand a second line", "20*30, 50% off, order_no_7", "مرحبا"}
	for _, text := range said {
		m := c.hear(c.Write(Ana, text))
		assert.Equal(c, channels.Text, m.Kind)
		assert.Nil(c, m.Attachment)
		assert.Empty(c, m.Hold)
	}
	assert.Equal(c, said, c.gateway.Texts())
}

func commandsAreRecognised(c *trial) {
	assert.Equal(c, channels.Person, c.hear(c.Write(Ana, "/human")).Kind)
	assert.Equal(c, channels.Reset, c.hear(c.Write(Ana, "/reset")).Kind)
	assert.Equal(c, channels.Reset, c.hear(c.Write(Ana, "/Reset")).Kind)
	assert.Equal(c, channels.Text, c.hear(c.Write(Ana, "what does /reset do?")).Kind)
}

func customersAreKeptApart(c *trial) {
	ana, ben := c.hear(c.Write(Ana, "hello")), c.hear(c.Write(Ben, "hello"))
	assert.NotEmpty(c, ana.From.Chat)
	assert.NotEqual(c, ana.From.Address, ben.From.Address)
	assert.Equal(c, ana.From.Address, c.hear(c.Write(Ana, "me again")).From.Address)

	require.NoError(c, c.reply(ben, "for Ben"))
	require.NoError(c, c.reply(ana, "for Ana"))
	require.NoError(c, c.reply(ben, "for Ben again"))
	assert.Equal(c, "for Ana", c.Next(Ana).Text)
	assert.Equal(c, "for Ben", c.Next(Ben).Text)
	assert.Equal(c, "for Ben again", c.Next(Ben).Text)
}

func receiveEnds(c *trial) {
	c.hear(c.Write(Ana, "hello"))
	before := len(c.gateway.Reports())
	c.stop()
	assert.NoError(c, errors.Join(c.gateway.Reports()[before:]...), "a stop is no problem to report")
}

func unreadableIsNamed(c *trial) {
	m := c.hear(c.WriteUnreadable(Ana))
	assert.Equal(c, channels.Unreadable, m.Kind)
	assert.NotEmpty(c, m.Text)
}

func fileIsReceived(c *trial, file File) {
	caption := "is this one *right*?"
	if file.Medium == channels.Voice {
		caption = ""
	}
	m := c.hear(c.WriteFile(Ana, file, caption))
	assert.Equal(c, channels.Text, m.Kind)
	assert.Equal(c, caption, m.Text)
	require.NotNil(c, m.Attachment)
	assert.Equal(c, file.Medium, m.Attachment.Medium)
	assert.Contains(c, m.Attachment.MIME, file.MIME)
	if file.Medium == channels.Document {
		assert.Equal(c, file.Name, m.Attachment.Name)
	}

	data := m.Attachment.Data
	if data == nil {
		data = c.fetch(m.Attachment)
	}
	c.assertSameBytes(file.Data, data)
}

// fetch reads an attachment after a trip through the inbox, which keeps it as JSON.
func (c *trial) fetch(attachment *channels.Attachment) []byte {
	fetcher, ok := c.Channel.(channels.Fetcher)
	require.True(c, ok, "an attachment without Data needs a Fetcher")
	for _, secret := range c.Secrets {
		assert.NotContains(c, string(attachment.Ref), secret)
	}
	encoded, err := json.Marshal(attachment)
	require.NoError(c, err)
	var stored channels.Attachment
	require.NoError(c, json.Unmarshal(encoded, &stored))

	body, err := fetcher.Fetch(c.Context(), stored)
	require.NoError(c, err)
	data, err := io.ReadAll(body)
	require.NoError(c, errors.Join(err, body.Close()))
	return data
}
