package documents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Table is rows under a header. Its cells are as the file shows them, less the space around them.
type Table struct {
	Sheet   string   // empty for CSV
	Title   string   // the lines above the header
	Columns []string // distinct, and not empty
	Rows    [][]string
}

var (
	// figure matches an amount or a date, such as 14, €1,890.00, 12,50 EUR or 2025-03-01.
	figure = regexp.MustCompile(`^[\p{Sc}\s\p{Zs}(+-]*\p{Nd}[\p{Nd}\s\p{Zs}.,'/:-]*(\p{Sc}|%|\)|[A-Z]{3})?$`)
	// price matches a figure that is no column's name, as a size or a year may be.
	price = regexp.MustCompile(`\p{Sc}|^[\d.,]+[.,]\d\d$`)
	// unit matches the likes of €, kg and (EUR/h).
	unit = regexp.MustCompile(`^[^\s\d]{1,8}$`)
)

func (r row) hasFigure() bool { return slices.ContainsFunc(r.cells, figure.MatchString) }

// likeHeader is true of a row of several cells, all of them words.
func (r row) likeHeader() bool { return r.filled > 1 && !r.hasFigure() }

// tables finds the tables of a sheet, and the text that stands outside them.
func (s sheet) tables() (tables []Table, notes string, err error) {
	var outside []row
	for rows := s.rows; len(rows) > 0; {
		at, ok := findHeader(rows)
		if !ok {
			outside = append(outside, rows...)
			break
		}
		body, rest, err := s.split(rows[at], rows[at+1:])
		if err != nil {
			return nil, "", err
		}
		table, err := s.table(rows[at], body)
		if err != nil {
			return nil, "", err
		}
		table.Title = prose(rows[:at])
		tables, outside, rows = append(tables, table), append(outside, rows[:at]...), rest
	}
	return tables, prose(outside), nil
}

// findHeader looks past titles, which have fewer cells than the rows of the table. A single column has no header.
func findHeader(rows []row) (at int, ok bool) {
	const sample = 50
	start := slices.IndexFunc(rows, func(r row) bool { return r.filled > 1 })
	if start < 0 {
		return 0, false
	}
	var widths [maxColumns + 1]int
	usual := rows[start].filled
	for _, r := range rows[start:min(len(rows), start+sample)] {
		if widths[r.filled]++; r.filled > 1 && widths[r.filled] > widths[usual] {
			usual = r.filled
		}
	}
	at = slices.IndexFunc(rows, func(r row) bool { return r.filled >= usual })
	switch {
	case at+1 < len(rows) && rows[at+1].likeHeader() && rows[at+1].filled >= rows[at].filled &&
		(rows[at].hasFigure() || rows[at+1].filled > rows[at].filled):
		return at + 1, true // below a title in several cells, such as "Valid from, 2025-03-01"
	case rows[at].hasFigure() && at > 0 && rows[at-1].likeHeader() && rows[at-1].filled*2 > usual:
		return at - 1, true // it leaves a column unnamed
	}
	return at, true
}

// split ends a table where another starts below it. It drops a header that is only repeated, as for printing.
func (s sheet) split(header row, below []row) (body, rest []row, err error) {
	for i, r := range below {
		if slices.Equal(r.cells, header.cells) {
			continue
		}
		end := len(body)
		if end > 0 && (r.line > body[end-1].line+1 || body[end-1].filled == 1) && r.likeHeader() {
			for end > 0 && body[end-1].filled == 1 { // they would be the next one's title
				end--
			}
			if slices.ContainsFunc(r.cells, func(name string) bool { return name != "" && slices.Contains(header.cells, name) }) {
				return body[:end], below[i-(len(body)-end):], nil
			}
			if end > 0 && i+1 < len(below) && below[i+1].hasFigure() && wordsUnderFigures(body[end-1], r) {
				return nil, nil, s.problem(r.line, "%q may be a row or the header of another table: "+
					"give each table a sheet of its own, or remove the gap above this row", prose([]row{r}))
			}
		}
		body = append(body, r)
	}
	return body, nil, nil
}

func wordsUnderFigures(above, words row) bool {
	for column, text := range words.cells {
		if text != "" && figure.MatchString(above.at(column)) {
			return true
		}
	}
	return false
}

func (s sheet) table(header row, body []row) (Table, error) {
	if i := slices.IndexFunc(header.cells, func(name string) bool { return figure.MatchString(name) && price.MatchString(name) }); i >= 0 {
		return Table{}, s.problem(header.line, "%q is an amount, so the table has no header: add a row above it that names the columns", header.cells[i])
	}
	if err := s.checkWidths(header, body); err != nil {
		return Table{}, err
	}
	var units row
	if len(body) > 1 && givesUnits(body[0], body[1]) {
		units, body = body[0], body[1:]
	}
	table := Table{Sheet: s.name, Rows: make([][]string, len(body))}
	for column, name := range header.cells {
		if name == "" && !slices.ContainsFunc(body, func(r row) bool { return r.at(column) != "" }) {
			continue
		}
		letter, _ := excelize.ColumnNumberToName(column + 1) // which takes more than maxColumns
		name = cmp.Or(oneLine(name), "column "+letter)
		if in := strings.Trim(units.at(column), "-()[]"); in != "" && !strings.HasSuffix(name, "("+in+")") {
			name += " (" + in + ")"
		}
		if slices.ContainsFunc(table.Columns, func(other string) bool { return strings.EqualFold(other, name) }) {
			name = fmt.Sprintf("%s (column %s)", name, letter)
		}
		table.Columns = append(table.Columns, name)
		for i, r := range body {
			if table.Rows[i] == nil {
				table.Rows[i] = make([]string, 0, len(header.cells))
			}
			table.Rows[i] = append(table.Rows[i], r.at(column))
		}
	}
	return table, nil
}

// givesUnits is true of a row such as ",,€,kg" right under the header. As a row, it would part the prices from their currency.
func givesUnits(r, below row) bool {
	for column, text := range r.cells {
		if text != "" && (column == 0 || !unit.MatchString(text) || !figure.MatchString(below.at(column))) {
			return false
		}
	}
	return true
}

// checkWidths refuses a row that is wider than its header, since its cells may stand under the wrong names.
func (s sheet) checkWidths(header row, body []row) error {
	fix := "name its column in the header"
	if s.delimited {
		fix = "put quotes around any cell that holds the separator, or " + fix
	}
	even := s.delimited && slices.ContainsFunc(body, func(r row) bool { return r.fields == header.fields && r.filled > 1 })
	for _, r := range body {
		if len(r.cells) > len(header.cells) || even && r.fields > header.fields {
			return s.problem(r.line, "%q has more cells than the header (%s): %s", prose([]row{r}), prose([]row{header}), fix)
		}
	}
	return nil
}
