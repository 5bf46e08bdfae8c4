package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/agents/knowledge/keywords"
)

// Library is the sets of one agent. It implements agents.Knowledge and agents.Toolbox, and holds nothing of its own.
type Library struct{ sets []*Index }

// Join makes a library of some sets, which other libraries may share. A set counts once.
func Join(sets ...*Index) Library {
	var l Library
	for _, x := range sets {
		if !slices.Contains(l.sets, x) {
			l.sets = append(l.sets, x)
		}
	}
	return l
}

// amount is how much a search returns.
type amount struct{ passages, rows int }

var (
	forPrompt = amount{passages: 3, rows: 5}
	forTool   = amount{passages: 5, rows: 10}
)

// Search implements agents.Knowledge. It returns at most three passages, and five rows as one passage for each table.
func (l Library) Search(ctx context.Context, query string) ([]agents.Passage, error) {
	return l.search(ctx, query, forPrompt)
}

// ranked is a find, with its rank and score in its own set.
type ranked[T any] struct {
	item  T
	rank  int
	score float64
}

// best takes from each set in turn, since a score means little outside its set.
func best[T any](found []ranked[T], limit int) []T {
	slices.SortStableFunc(found, func(a, b ranked[T]) int { return cmp.Or(a.rank-b.rank, cmp.Compare(b.score, a.score)) })
	items := make([]T, min(len(found), limit))
	for i := range items {
		items[i] = found[i].item
	}
	return items
}

// finds gathers what the sets have for a query.
type finds struct {
	passages []ranked[agents.Passage]
	rows     []ranked[row]
	terms    []string
}

func (l Library) search(ctx context.Context, query string, want amount) ([]agents.Passage, error) {
	var found finds
	meanings := map[string]vector{} // by model
	for _, x := range l.sets {
		meaning := x.meaningOf(ctx, query, meanings)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := found.add(x, query, meaning, want); err != nil {
			return nil, fmt.Errorf("searching knowledge: %w", err)
		}
	}
	passages, rows := best(found.passages, want.passages), rowPassages(best(found.rows, want.rows))
	if len(passages) > 0 && len(rows) > 0 && found.covered(rows[0]) > found.covered(passages[0]) {
		return append(rows, passages...), nil
	}
	return append(passages, rows...), nil
}

func (f *finds) add(x *Index, query string, meaning vector, want amount) error {
	s := x.acquire()
	if s == nil {
		return nil
	}
	defer s.release()
	terms := s.stem.queryTerms(query)
	f.terms = append(f.terms, terms...)

	hits, err := s.passageWords.search(terms, blendDepth)
	if err != nil {
		return err
	}
	if vectors := s.vectors.Load(); meaning != nil && vectors != nil {
		hits = blend(hits, nearest(*vectors, meaning))
	}
	for rank, h := range hits[:min(len(hits), want.passages)] {
		f.passages = append(f.passages, ranked[agents.Passage]{s.passages[h.place], rank, h.score})
	}

	if hits, err = s.rowWords.search(terms, want.rows); err != nil {
		return err
	}
	for rank, h := range hits {
		if h.score*2 >= hits[0].score { // "BK-101" does not ask for every row with a "BK"
			f.rows = append(f.rows, ranked[row]{s.rows[h.place], rank, h.score})
		}
	}
	return nil
}

// covered counts the query's terms in a passage: a rough measure, but one that holds across rows and prose.
func (f *finds) covered(p agents.Passage) (count int) {
	text := keywords.Fold(p.Title + " " + p.Text)
	for _, term := range f.terms {
		if strings.Contains(text, term) {
			count++
		}
	}
	return count
}
