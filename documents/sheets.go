package documents

import (
	"fmt"
	"strings"
)

const (
	maxColumns = 256
	cellGap    = " | "
)

// sheet is a grid of cells, less its empty rows.
type sheet struct {
	name      string // empty for CSV
	delimited bool   // a stray separator may have shifted its cells
	rows      []row
}

type row struct {
	line   int
	cells  []string // without the empty ones at the end
	filled int
	fields int // as they were written, empty or not
}

// budget is what the sheets of a file have used of its limits.
type budget struct {
	limit        limits
	cells, bytes int
}

func (s *sheet) add(line int, cells []string, used *budget) error {
	r := row{line: line, fields: len(cells)}
	for i, text := range cells {
		if cells[i] = strings.TrimSpace(text); cells[i] != "" {
			r.cells = cells[:i+1]
			r.filled++
			used.bytes += len(text)
		}
	}
	switch used.cells += len(cells); {
	case len(r.cells) > maxColumns:
		return tooMany(maxColumns, "columns")
	case used.cells > used.limit.cells:
		return tooMany(used.limit.cells, "cells")
	case used.bytes > used.limit.bytes:
		return tooMany(used.limit.bytes>>20, "MiB of text")
	case r.filled > 0:
		s.rows = append(s.rows, r)
	}
	return nil
}

// problem is an error about a line of the sheet.
func (s sheet) problem(line int, format string, args ...any) error {
	if s.name == "" {
		return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("sheet %q, row %d: %w", s.name, line, fmt.Errorf(format, args...))
}

func (r row) at(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// prose writes rows as lines of text.
func prose(rows []row) string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		cells := r.cells
		if r.filled == 1 {
			cells = cells[len(cells)-1:]
		}
		lines[i] = strings.Join(cells, cellGap)
	}
	return strings.Join(lines, "\n")
}

func asSections(sheets []sheet) []Section {
	var sections []Section
	for _, s := range sheets {
		if len(s.rows) > 0 {
			sections = append(sections, Section{Level: 1, Heading: s.name, Body: prose(s.rows)})
		}
	}
	return sections
}
