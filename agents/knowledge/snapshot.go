package knowledge

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"switchboard/agents"
)

// snapshot is the content of a set at one time. Only its vectors change.
type snapshot struct {
	files     []*file
	passages  []agents.Passage
	tables    []*table
	rows      []row
	languages []string // the commonest first
	stem      stemmer

	passageWords, rowWords *corpus
	vectors                atomic.Pointer[[]vector] // by passage, and nil for one that is not embedded yet

	inUse sync.RWMutex // read-locked by searches, and locked for good by close
}

func newSnapshot(ctx context.Context, files []*file) (*snapshot, error) {
	s := &snapshot{files: files}
	for _, f := range files {
		s.passages, s.tables = append(s.passages, f.passages...), append(s.tables, f.tables...)
	}
	for _, t := range s.tables {
		for place := range t.rows {
			s.rows = append(s.rows, row{t, place})
		}
	}
	s.languages, s.stem = detectLanguages(s.samples())

	stem := s.stem.remembering()
	var err error
	s.passageWords, err = newCorpus(ctx, len(s.passages), func(i int) (title, body []string) {
		return stem.textTerms(s.passages[i].Title), stem.textTerms(s.passages[i].Text)
	})
	if err != nil {
		return nil, err
	}
	s.rowWords, err = newCorpus(ctx, len(s.rows), func(i int) (title, body []string) {
		return nil, stem.textTerms(s.rows[i].words())
	})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// samples are texts from all over the set.
func (s *snapshot) samples() []string {
	const count, rowsInSample = 24, 50
	var texts []string
	for i := 0; i < len(s.passages); i += len(s.passages)/count + 1 {
		texts = append(texts, s.passages[i].Text)
	}
	for _, t := range s.tables[:min(len(s.tables), count)] {
		var text []byte
		for place := range min(len(t.rows), rowsInSample) {
			text = append(text, row{t, place}.words()+"\n"...)
		}
		texts = append(texts, string(text[:passageEnd(string(text))]))
	}
	return texts
}

// acquire returns the current snapshot, to be released, or nil. It never waits.
func (x *Index) acquire() *snapshot {
	for {
		// The lock fails only once a newer snapshot is in place.
		if s := x.current.Load(); s == nil || s.inUse.TryRLock() {
			return s
		}
	}
}

func (s *snapshot) release() { s.inUse.RUnlock() }

func (s *snapshot) close() error {
	if s == nil {
		return nil
	}
	s.inUse.Lock()
	return errors.Join(s.passageWords.close(), s.rowWords.close())
}
