package openai_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

func newEmbedder(t *testing.T) (*openai.Embedder, *openaitest.Server) {
	server := openaitest.New(t, openaitest.InOrder())
	embedder, err := openai.NewEmbedder(filledIn(t, server.URL, openai.Options{}))
	require.NoError(t, err)
	return embedder, server
}

func TestEachTextGetsItsOwnVectorHoweverManyRequestsThatTakes(t *testing.T) {
	for _, c := range []struct{ texts, words, requests int }{{0, 1, 0}, {96, 1, 1}, {2100, 1, 22}, {90, 1000, 3}} {
		embedder, server := newEmbedder(t)
		texts, want := []string{}, [][]float32{}
		for i := range c.texts {
			texts = append(texts, strings.Repeat(fmt.Sprintf("w%05d ", i), c.words))
			want = append(want, openaitest.Vector(texts[i]))
		}

		vectors, err := embedder.Embed(t.Context(), texts)

		require.NoError(t, err)
		assert.Equal(t, want, vectors)
		assert.Len(t, server.Batches(), c.requests)
	}
}

func TestABlankOrOverlongTextIsSentInAFormThatProvidersTake(t *testing.T) {
	embedder, server := newEmbedder(t)

	vectors, err := embedder.Embed(t.Context(), []string{"", " \n", strings.Repeat("車", 9000)})

	require.NoError(t, err)
	assert.Len(t, vectors, 3)
	assert.Equal(t, strings.Repeat("車", 8000/3), server.Batches()[0][2])
	assert.Equal(t, "acme/small", embedder.Name())
}

func TestVectorsThatDoNotMatchTheTextsAreAFailure(t *testing.T) {
	embedder, server := newEmbedder(t)
	after := func(second string) openaitest.Reply {
		return openaitest.Reply{Body: `{"data":[{"index":0,"embedding":[1,2]}` + second + `]}`}
	}
	for _, c := range []failureCase{
		{after(``), temporary, "1 embeddings came for 2 texts"},
		{after(`,{"index":0,"embedding":[1,2]}`), temporary, "not numbered"},
		{after(`,{"index":1,"embedding":[1]}`), temporary, "another length"},
		{openaitest.Fail(404, "", "No such model"), final, "No such model"},
	} {
		server.Queue(c.reply)

		vectors, err := embedder.Embed(t.Context(), slices.Repeat([]string{"bike"}, 2))

		assert.Nil(t, vectors)
		assert.Equal(t, c.temporary, failureOf(t, err).Temporary)
		assert.ErrorContains(t, err, c.says)
	}
}
