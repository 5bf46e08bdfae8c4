package knowledge

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxLookupRows = 20
	maxFilters    = 10
)

// lookup is the arguments of the lookup tool.
type lookup struct {
	Table   string   `json:"table"`
	Value   string   `json:"value"`
	Filters []filter `json:"filters"`
	Offset  int      `json:"offset"`
}

type filter struct {
	Column   string   `json:"column"`
	Equals   string   `json:"equals"`
	Contains string   `json:"contains"`
	Min      *float64 `json:"min"`
	Max      *float64 `json:"max"`
}

// run returns a page of the matching rows, and how many there are in all. Its errors are for the model.
func (q lookup) run(tables []*table) (page []row, total int, err error) {
	if len(q.Filters) > maxFilters || q.Offset < 0 {
		return nil, 0, fmt.Errorf("give at most %d filters, and no negative offset", maxFilters)
	}
	fitting := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool {
		return q.Table != "" && normal(q.Table) != normal(t.name()) && normal(q.Table) != normal(t.source) ||
			slices.ContainsFunc(q.Filters, func(f filter) bool { return t.column(f.Column) == nil })
	})
	if len(fitting) == 0 {
		return nil, 0, errors.New("no table has that name and those columns. The tables are:" + describeTables(tables))
	}
	for _, t := range fitting {
		matches, err := q.matches(t)
		if err != nil {
			return nil, 0, err
		}
		for place, match := range matches {
			if !match {
				continue
			}
			if total++; total > q.Offset && len(page) < maxLookupRows {
				page = append(page, row{t, place})
			}
		}
	}
	return page, total, nil
}

// matches says of each row whether it is asked for. It scans a column at a time, which is quick enough to need no index.
func (q lookup) matches(t *table) ([]bool, error) {
	value := normal(q.Value)
	matches := slices.Repeat([]bool{value == ""}, len(t.rows))
	if value != "" {
		for _, c := range t.columns {
			for place, cell := range c.cells {
				if cell == value {
					matches[place] = true
				}
			}
		}
	}
	for _, f := range q.Filters {
		if err := f.narrow(t.column(f.Column), matches); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

func (f filter) narrow(c *column, matches []bool) error {
	equals, contains := normal(f.Equals), normal(f.Contains)
	if equals == "" && contains == "" && f.Min == nil && f.Max == nil {
		return fmt.Errorf("the filter on %q needs equals, contains, min or max", c.name)
	}
	for place, cell := range c.cells {
		matches[place] = matches[place] && (equals == "" || cell == equals) && strings.Contains(cell, contains)
	}
	if f.Min == nil && f.Max == nil {
		return nil
	}
	numbers, err := c.numbers()
	if err == nil && !slices.ContainsFunc(numbers, func(n float64) bool { return !math.IsNaN(n) }) {
		err = errors.New("it holds no numbers")
	}
	if err != nil {
		return fmt.Errorf("min and max do not work on %q: %w. Look the rows up without them", c.name, err)
	}
	for place, n := range numbers {
		matches[place] = matches[place] && (f.Min == nil || n >= *f.Min) && (f.Max == nil || n <= *f.Max)
	}
	return nil
}

func (t *table) column(name string) *column {
	for i, c := range t.columns {
		if normal(c.name) == normal(name) {
			return &t.columns[i]
		}
	}
	return nil
}
