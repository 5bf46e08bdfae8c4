package console

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/teams"
)

type historyView struct {
	itemView
	Gone      bool // it was deleted, and has only its history
	Revisions []teams.Revision
	Shown     teams.Revision
	Before    int64 // what this page's revisions are before, or 0 for the latest
	Earlier   int64 // the next page's Before, or 0 if there is none
	Changed   []fieldChange
	Restoring []fieldChange // what restoring the shown one would change
}

// fieldChange is a field's lines before and after.
type fieldChange struct {
	Field    string
	From, To []diffLine
}

type diffLine struct {
	Text string
	Kept bool // the other side has it too
}

func (c console) itemHistory(r *http.Request) (v historyView, err error) {
	ctx := r.Context()
	if v.itemView, err = c.itemHeading(r, "history"); err != nil {
		v.Gone, v.ID, v.Name = true, r.PathValue("id"), r.PathValue("id") // if it is not that, reading its revisions fails too
	}
	// A number that cannot be read is the latest.
	v.Before, _ = strconv.ParseInt(r.FormValue("before"), 10, 64)
	wanted, _ := strconv.ParseInt(r.FormValue("revision"), 10, 64)
	if v.Revisions, err = c.Revisions(ctx, v.ref(), v.Before); err != nil {
		return v, err
	}
	at := slices.IndexFunc(v.Revisions, func(r teams.Revision) bool { return r.Number == cmp.Or(wanted, r.Number) })
	if at < 0 {
		return v, huma.Error404NotFound("there is no such revision")
	}
	v.Shown = v.Revisions[at]
	if last := v.Revisions[len(v.Revisions)-1]; last.Number > 1 && last.Action != "create" {
		v.Earlier = last.Number
	}

	changed := v.Shown.Fields()
	if v.Shown.Number > 1 && v.Shown.Action != "create" && !v.Shown.Deleted {
		if changed, err = c.Diff(ctx, v.ref(), v.Shown.Number-1, v.Shown.Number); err != nil {
			return v, err
		}
	}
	var restoring []teams.Difference
	if !v.Gone {
		restoring, err = c.Diff(ctx, v.ref(), v.Revision, v.Shown.Number)
	}
	v.Changed, v.Restoring = fieldChanges(changed), fieldChanges(restoring)
	return v, err
}

// Did words what made a revision.
func (historyView) Did(r teams.Revision) string {
	if r.Action == "import" {
		return "From the configuration file"
	}
	return map[string]string{"create": "Made", "edit": "Edited", "restore": "Restored", "delete": "Deleted"}[r.Action] + " by " + r.Author
}

func fieldChanges(differences []teams.Difference) (changes []fieldChange) {
	for _, d := range differences {
		from, to := valueLines(d.From), valueLines(d.To)
		changes = append(changes, fieldChange{d.Field, against(from, to), against(to, from)})
	}
	return changes
}

// valueLines is a text's lines, or a line for each item of a list.
func valueLines(value json.RawMessage) (lines []string) {
	for _, text := range textsOf(value) {
		lines = append(lines, strings.Split(strings.TrimRight(text, "\n"), "\n")...)
	}
	return lines
}

func against(lines, others []string) (marked []diffLine) {
	kept := map[string]bool{}
	for _, line := range others {
		kept[line] = true
	}
	for _, line := range lines {
		marked = append(marked, diffLine{line, kept[line]})
	}
	return marked
}
