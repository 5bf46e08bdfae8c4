package knowledge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"switchboard/agents"
)

// The names of a library's tools.
const (
	SearchTool = "search_knowledge"
	LookupTool = "lookup_rows"
)

const maxTablesListed = 40

var (
	searchParameters = json.RawMessage(`{"type":"object","properties":{` +
		`"query":{"type":"string","description":"A few keywords"}},"required":["query"]}`)
	lookupParameters = json.RawMessage(`{"type":"object","properties":{` +
		`"table":{"type":"string","description":"Leave out for all tables"},` +
		`"value":{"type":"string","description":"A whole cell in any column, such as a SKU or a name"},` +
		`"filters":{"type":"array","description":"All must hold","items":{"type":"object","properties":{` +
		`"column":{"type":"string"},"equals":{"type":"string"},"contains":{"type":"string"},` +
		`"min":{"type":"number"},"max":{"type":"number"}},"required":["column"]}},` +
		`"offset":{"type":"integer","description":"Rows to skip"}}}`)
)

// Actions implements agents.Toolbox. The descriptions change only with the sources' languages, tables or columns,
// so that providers can cache the prompt.
func (l Library) Actions(context.Context) ([]agents.Action, error) {
	if len(l.sets) == 0 {
		return nil, nil
	}
	languages, tables := l.contents()
	description := "Searches your files for passages and table rows. Use the words that the files would use."
	if len(languages) > 0 {
		description += " The files are in " + strings.Join(languages, " and ") + ": translate the query if need be."
	}
	actions := []agents.Action{action(agents.Tool{Name: SearchTool, Description: description, Parameters: searchParameters}, l.runSearch)}
	if len(tables) > 0 {
		description = "Finds table rows exactly, ignoring case and accents. Quote cells as they are. The tables and their columns:" + describeTables(tables)
		actions = append(actions, action(agents.Tool{Name: LookupTool, Description: description, Parameters: lookupParameters}, l.runLookup))
	}
	return actions, nil
}

func (l Library) contents() (languages []string, tables []*table) {
	for _, x := range l.sets {
		if s := x.current.Load(); s != nil {
			languages, tables = append(languages, s.languages...), append(tables, s.tables...)
		}
	}
	slices.Sort(languages)
	return slices.Compact(languages), tables
}

func describeTables(tables []*table) string {
	var list strings.Builder
	for _, t := range tables[:min(len(tables), maxTablesListed)] {
		gap := "\n- " + t.name() + ": "
		for _, c := range t.columns {
			list.WriteString(gap + c.name)
			gap = " | "
		}
	}
	if len(tables) > maxTablesListed {
		list.WriteString("\n- and more")
	}
	return list.String()
}

// action makes a tool of a function. Nothing is changed by it, so every failure is a known outcome.
func action[Arguments any](tool agents.Tool, run func(context.Context, Arguments) (string, error)) agents.Action {
	return agents.Action{Tool: tool, Risk: agents.Read, Run: func(ctx context.Context, call agents.Invocation) (agents.Result, error) {
		var arguments Arguments
		decoder := json.NewDecoder(bytes.NewReader(call.Arguments))
		decoder.DisallowUnknownFields() // a filter that was ignored would give the wrong rows
		if err := decoder.Decode(&arguments); err != nil {
			return failure(fmt.Errorf("the arguments do not fit the schema: %w", err)), nil
		}
		text, err := run(ctx, arguments)
		if err != nil {
			return failure(err), nil
		}
		return agents.Result{Text: text}, nil
	}}
}

func failure(err error) agents.Result { return agents.Result{Text: err.Error(), Failed: true} }

type search struct {
	Query string `json:"query"`
}

func (l Library) runSearch(ctx context.Context, arguments search) (string, error) {
	if strings.TrimSpace(arguments.Query) == "" {
		return "", errors.New("give a query")
	}
	found, err := l.search(ctx, arguments.Query, forTool)
	if err == nil && len(found) == 0 {
		return "Nothing was found. Try other words.", nil
	}
	return quote(found), err
}

func (l Library) runLookup(_ context.Context, arguments lookup) (string, error) {
	_, tables := l.contents()
	page, total, err := arguments.run(tables)
	switch next := arguments.Offset + len(page); {
	case err != nil:
		return "", err
	case total == 0:
		return "No row matches. Try a filter with contains, or " + SearchTool + ".", nil
	case len(page) == 0:
		return fmt.Sprintf("Only %d rows match.", total), nil
	case next < total:
		return fmt.Sprintf("%s\n\n%d rows match. Add a filter, or go on with offset %d.", quote(rowPassages(page)), total, next), nil
	}
	return quote(rowPassages(page)), nil
}

func quote(passages []agents.Passage) string {
	quoted := make([]string, len(passages))
	for i, p := range passages {
		quoted[i] = "[" + p.Source + ": " + p.Title + "]\n" + p.Text
	}
	return strings.Join(quoted, "\n\n")
}
