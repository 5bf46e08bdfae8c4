package knowledge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/agents/knowledge/keywords"
	"switchboard/documents"
)

const maxTitleBytes = 200

// table is a documents.Table, made ready for lookups.
type table struct {
	source, sheet string
	title         string // the start of what stands above the header, such as "Prices without VAT"
	columns       []column
	rows          [][]string
}

type column struct {
	name    string
	cells   []string // as they are compared
	numbers func() ([]float64, error)
}

// normal is a cell or a name, without what a person would not count as a difference.
func normal(text string) string {
	if text = keywords.Fold(text); strings.ContainsAny(text, " \t\n") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}

func newTable(source string, from documents.Table) *table {
	t := &table{source: source, sheet: from.Sheet, rows: from.Rows}
	t.title = strings.ReplaceAll(strings.ToValidUTF8(from.Title[:min(len(from.Title), maxTitleBytes)], ""), "\n", "; ")
	for i, name := range from.Columns {
		cells := make([]string, len(from.Rows))
		for place, r := range from.Rows {
			cells[place] = normal(r[i])
		}
		t.columns = append(t.columns, column{name: name, cells: cells, numbers: lazyNumbers(cells)})
	}
	return t
}

// name is what the model calls the table.
func (t *table) name() string {
	if t.sheet == "" {
		return t.source
	}
	return t.source + "#" + t.sheet
}

type row struct {
	table *table
	place int
}

func (r row) words() string { return strings.Join(r.table.rows[r.place], " ") }

// String puts each cell beside its column's name, so that a model cannot slip by one.
func (r row) String() string {
	var cells []string
	for i, text := range r.table.rows[r.place] {
		if text != "" {
			cells = append(cells, r.table.columns[i].name+": "+strings.ReplaceAll(text, "\n", " "))
		}
	}
	return strings.Join(cells, " | ")
}

// rowPassages makes a passage of each table's rows.
func rowPassages(rows []row) []agents.Passage {
	var (
		out    []agents.Passage
		tables []*table
	)
	for _, r := range rows {
		t := r.table
		if at := slices.Index(tables, t); at >= 0 {
			out[at].Text += "\n" + r.String()
			continue
		}
		title := cmp.Or(t.sheet, fileTitle(t.source))
		if t.title != "" {
			title += " › " + t.title
		}
		tables, out = append(tables, t), append(out, agents.Passage{Source: t.source, Title: title, Text: r.String()})
	}
	return out
}

func fileTitle(source string) string { return strings.TrimSuffix(path.Base(source), path.Ext(source)) }
