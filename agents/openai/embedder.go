package openai

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"
)

// A token is at least a byte, so these keep within OpenAI's 8,192 tokens an input and 300,000 a request.
const (
	maxInputBytes = 8_000
	maxBatchBytes = 250_000
	// maxBatchInputs keeps an answer of 4,096 dimensions well under maxReplyBytes.
	maxBatchInputs = 96
)

// Embedder turns texts into vectors. It is called concurrently.
type Embedder struct {
	server      *server
	name, model string
}

// NewEmbedder returns a model that turns texts into vectors.
func NewEmbedder(options Options) (*Embedder, error) {
	server, err := newServer(options)
	if err != nil {
		return nil, err
	}
	return &Embedder{server, options.Name, options.Model}, nil
}

// Name is how the configuration calls the model. Vectors of different models cannot be compared.
func (e *Embedder) Name() string { return e.name }

// Embed gives each text's vector, all of one length, in order. It reads the first 8,000 bytes of a text.
// It makes one attempt at each of as many requests as it needs, and the timeout is for each.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for len(vectors) < len(texts) {
		batch := nextBatch(texts[len(vectors):])
		err := e.server.attempt(ctx, func(ctx context.Context, call *exchange) (err error) {
			vectors, err = e.appendVectors(ctx, call, vectors, batch)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

func nextBatch(texts []string) []string {
	var batch []string
	size := 0
	for _, text := range texts[:min(len(texts), maxBatchInputs)] {
		text = strings.TrimSpace(text)
		text = cmp.Or(strings.ToValidUTF8(text[:min(len(text), maxInputBytes)], ""), placeholder)
		if size += len(text); size > maxBatchBytes {
			break
		}
		batch = append(batch, text)
	}
	return batch
}

func (e *Embedder) appendVectors(ctx context.Context, call *exchange, vectors [][]float32, batch []string) ([][]float32, error) {
	if _, err := call.library().CreateEmbeddings(ctx, sdk.EmbeddingRequest{Model: sdk.EmbeddingModel(e.model), Input: batch}); err != nil {
		return nil, err
	}
	var list struct {
		Data few[sdk.Embedding] `json:"data"`
		trouble
	}
	if err := call.decode(call.whole, "list of embeddings", &list); err != nil {
		return nil, err
	}
	if len(list.Data) != len(batch) {
		return nil, temporary("%d embeddings came for %d texts", len(list.Data), len(batch))
	}
	slices.SortFunc(list.Data, func(a, b sdk.Embedding) int { return cmp.Compare(a.Index, b.Index) })
	for i, item := range list.Data {
		switch vectors = append(vectors, item.Embedding); {
		case item.Index != i:
			return nil, temporary("the embeddings are not numbered 0 to %d", len(batch)-1)
		case len(item.Embedding) == 0 || len(item.Embedding) != len(vectors[0]):
			return nil, temporary("an embedding is empty, or of another length than the rest")
		}
	}
	return vectors, nil
}
