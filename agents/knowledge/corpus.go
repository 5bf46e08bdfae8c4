package knowledge

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"runtime"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

const (
	// The table holds terms only. A row's ID is its text's place in the corpus.
	createTable = `CREATE VIRTUAL TABLE texts USING fts5(title, body, content='', tokenize='ascii')`
	insertText  = `INSERT INTO texts(rowid, title, body) VALUES (?, ?, ?)`
	mergeIndex  = `INSERT INTO texts(texts) VALUES ('optimize')`
	// A word in a heading counts three times.
	selectBest = `SELECT rowid, -bm25(texts, 3, 1) AS score FROM texts WHERE texts MATCH ? ORDER BY score DESC, rowid LIMIT ?`

	// SQLite scores every text that matches, so these bound the cost of a search in a large corpus.
	rareTexts   = 1000   // the rarest terms, while they match no more than this, each suffice for a match
	commonTexts = 10_000 // the next ones, while they match no more than this, add to the score; the rest is ignored
)

// corpus ranks texts by BM25, with SQLite's FTS5. It does not change. A nil one is empty.
type corpus struct {
	db     *sql.DB
	keeper *sql.Conn      // a database in memory ends with its last connection
	counts map[string]int // how many texts hold each term
}

// hit is a text's place in its corpus, and how well it fits.
type hit struct {
	place int
	score float64
}

func bestFirst(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), a.place-b.place) }

func newCorpus(ctx context.Context, size int, text func(place int) (title, body []string)) (*corpus, error) {
	if size == 0 {
		return nil, nil
	}
	db, err := sql.Open("sqlite", "file:/"+rand.Text()+"?vfs=memdb") // which connections can share
	if err != nil {
		return nil, err
	}
	connections := 2*runtime.GOMAXPROCS(0) + 1
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	c := &corpus{db: db, counts: map[string]int{}}
	if c.keeper, err = db.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := c.fill(ctx, size, text); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *corpus) fill(ctx context.Context, size int, text func(place int) (title, body []string)) error {
	tx, err := c.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.Exec(createTable); err != nil {
		return err
	}
	insert, err := tx.Prepare(insertText)
	if err != nil {
		return err
	}
	for place := range size {
		if err := ctx.Err(); err != nil {
			return err
		}
		title, body := text(place)
		if _, err := insert.Exec(place, strings.Join(title, " "), strings.Join(body, " ")); err != nil {
			return err
		}
		terms := slices.Concat(title, body)
		slices.Sort(terms)
		for _, term := range slices.Compact(terms) {
			c.counts[term]++
		}
	}
	if _, err := tx.Exec(mergeIndex); err != nil {
		return err
	}
	return tx.Commit()
}

// search returns the best texts that hold any of the terms.
func (c *corpus) search(terms []string, limit int) ([]hit, error) {
	if c == nil {
		return nil, nil
	}
	var all []hit
	for _, expression := range c.expressions(terms) {
		hits, err := c.match(expression, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, hits...)
	}
	slices.SortFunc(all, bestFirst)
	var best []hit
	for _, h := range all {
		if len(best) < limit && !slices.ContainsFunc(best, func(other hit) bool { return other.place == h.place }) {
			best = append(best, h)
		}
	}
	return best, nil
}

// expressions are the FTS5 queries that find the likely winners. In a small corpus that is one: any of the terms.
func (c *corpus) expressions(terms []string) []string {
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return c.counts[term] == 0 })
	slices.SortStableFunc(terms, func(a, b string) int { return c.counts[a] - c.counts[b] })
	var rare, common []string
	matches := 0
	for _, term := range terms {
		// Terms hold no quotes.
		switch matches += c.counts[term]; {
		case matches <= rareTexts:
			rare = append(rare, `"`+term+`"`)
		case matches <= commonTexts || len(rare) == 0 && len(common) < 3:
			common = append(common, `"`+term+`"`)
		}
	}
	if len(rare) == 0 && len(common) > 0 {
		rare, common = common[:1], common[1:]
	}
	anyOf := func(terms []string) string { return "(" + strings.Join(terms, " OR ") + ")" }
	var expressions []string
	if len(rare) > 0 {
		expressions = append(expressions, anyOf(rare))
	}
	if len(common) > 0 {
		expressions = append(expressions, anyOf(rare)+" AND "+anyOf(common))
	}
	if len(common) > 1 { // a rare word may be beside the point
		expressions = append(expressions, common[0]+" AND "+anyOf(common[1:]))
	}
	return expressions
}

// match takes no context, since it is short and watching one costs a goroutine.
func (c *corpus) match(expression string, limit int) ([]hit, error) {
	rows, err := c.db.Query(selectBest, expression, limit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var hits []hit
	for rows.Next() {
		var h hit
		if err := rows.Scan(&h.place, &h.score); err != nil {
			return nil, err
		}
		hits = append(hits, h)
	}
	return hits, rows.Err()
}

func (c *corpus) close() error {
	if c == nil {
		return nil
	}
	return errors.Join(c.keeper.Close(), c.db.Close())
}
