package record

import (
	"context"

	"switchboard/sessions"
)

// ExportDocuments hands over the documents of a kind, reading a few at a time.
func ExportDocuments(ctx context.Context, read func(context.Context, sessions.Query) ([]sessions.Document, error), kind string, emit func(sessions.Record) error) error {
	for q := (sessions.Query{Kind: kind, Limit: 32}); ; {
		page, err := read(ctx, q)
		for i := 0; i < len(page) && err == nil; i++ {
			q.After, err = page[i].Name, emit(sessions.Record{Document: &page[i]})
		}
		if err != nil || len(page) < q.Limit {
			return err
		}
	}
}

// ExportSession hands over a session and then its blobs, reading one at a time.
func ExportSession(ctx context.Context, read func(context.Context, sessions.ID, string) ([]byte, error), session *sessions.StoredSession, blobs []string, emit func(sessions.Record) error) error {
	err := emit(sessions.Record{Session: session})
	for i := 0; i < len(blobs) && err == nil; i++ {
		blob := &sessions.StoredBlob{Session: session.ID, Blob: sessions.Blob{Name: blobs[i]}}
		if blob.Data, err = read(ctx, session.ID, blob.Name); err == nil {
			err = emit(sessions.Record{Blob: blob})
		}
	}
	return err
}
