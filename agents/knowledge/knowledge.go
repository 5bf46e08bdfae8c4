// Package knowledge finds the passages of an agent's files that fit a customer's words.
package knowledge

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"switchboard/agents"
	"switchboard/agents/knowledge/keywords"
)

const (
	// The table holds keywords only. A row's ID is its passage's place in the Index.
	createTable = `CREATE VIRTUAL TABLE passages USING fts5(title, body, content='', tokenize='porter ascii')`
	insertRow   = `INSERT INTO passages(rowid, title, body) VALUES (?, ?, ?)`
	// A word in a heading counts three times.
	selectBest = `SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 3, 1), rowid LIMIT 3`
)

// Index implements agents.Knowledge, in memory.
type Index struct {
	db       *sql.DB
	passages []agents.Passage
}

// Load reads Markdown and text files, and folders of them. It skips hidden entries of a folder,
// and fails on any other that it cannot read.
func Load(ctx context.Context, paths []string) (*Index, error) {
	passages, err := read(ctx, paths)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, fmt.Errorf("opening the knowledge index: %w", err)
	}
	db.SetMaxOpenConns(1) // the database lives in its connection
	index := &Index{db: db, passages: passages}
	if err := index.fill(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("indexing knowledge: %w", err), db.Close())
	}
	return index, nil
}

func (x *Index) fill(ctx context.Context) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.Exec(createTable); err != nil {
		return err
	}
	for i, passage := range x.passages {
		if err := ctx.Err(); err != nil {
			return err
		}
		title, body := keywords.All(passage.Title), keywords.All(passage.Text)
		if _, err := tx.Exec(insertRow, i, strings.Join(title, " "), strings.Join(body, " ")); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Search implements agents.Knowledge. It returns at most three passages, each with a keyword of the query.
func (x *Index) Search(ctx context.Context, query string) ([]agents.Passage, error) {
	words := keywords.Query(query)
	if len(words) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	found, err := x.match(`"` + strings.Join(words, `" OR "`) + `"`)
	if err != nil {
		return nil, fmt.Errorf("searching knowledge: %w", err)
	}
	return found, nil
}

// match takes no context: an interrupted connection may be discarded, and the index with it.
func (x *Index) match(expression string) ([]agents.Passage, error) {
	rows, err := x.db.Query(selectBest, expression)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var found []agents.Passage
	for rows.Next() {
		var place int
		if err := rows.Scan(&place); err != nil {
			return nil, err
		}
		found = append(found, x.passages[place])
	}
	return found, rows.Err()
}

// Close frees the index.
func (x *Index) Close() error { return x.db.Close() }
