package configs

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxProblems   = 100
	maxChoices    = 12 // names that one fix offers
	comparedBytes = 32 // of a name, in the search for the nearest
)

// position is a place in a file, counted from 1. The zero value is the file as a whole.
// In a definition, which has no lines, it is the path of a field.
type position struct {
	line, column int
	field        string
}

// within is where a key of the value at p is, or is missed.
func (p position) within(key string) position {
	if p.line == 0 {
		p.field = strings.TrimPrefix(p.field+"."+key, ".")
	}
	return p
}

func (p position) String() string { return fmt.Sprintf("%d:%d", p.line, p.column) }

// endOf is the position that follows text.
func endOf(text string) position {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return position{line: 1 + strings.Count(text, "\n"), column: 1 + utf8.RuneCountInString(lastLine)}
}

type problem struct {
	at   position
	text string
}

// report gathers the problems of one file.
type report struct {
	file     string
	problems []problem
}

func (r *report) full() bool { return len(r.problems) >= maxProblems }

// add records "what is wrong; the fix" once, however many aliases lead to it.
func (r *report) add(at position, format string, args ...any) {
	p := problem{at, fmt.Sprintf(format, args...)}
	if !r.full() && !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}

// reject records what is wrong with a value, unless that follows from a problem that it already has.
func (r *report) reject(n *node, what, fix string) {
	if n.broken {
		return
	}
	n.broken = true
	if n.variable != "" {
		what += " (from ${" + n.variable + "})"
	}
	r.add(n.at, "%s; %s", what, fix)
}

// unknown rejects a value that names none of the known things of its kind.
func (r *report) unknown(n *node, kind, name string, known []string) {
	if n.broken || r.full() {
		return
	}
	what := "unknown " + kind
	if n.variable == "" {
		what += " " + quote(name)
	}
	fix, _ := suggest(name, known)
	r.reject(n, what, fix)
}

func (r *report) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.at.line, b.at.line), cmp.Compare(a.at.column, b.at.column))
	})
	var lines []error
	for _, p := range r.problems {
		place := r.file
		if p.at.line != 0 {
			place += ":" + p.at.String()
		}
		lines = append(lines, fmt.Errorf("%s: %s", place, p.text))
	}
	if r.full() {
		lines = append(lines, fmt.Errorf("%s: stopped at %d problems; fix these to see any others", r.file, maxProblems))
	}
	return errors.Join(lines...)
}

var plainName = regexp.MustCompile(`^[^0-9:=@]{0,30}[0-9]{0,4}$`)

// quote shows a name from the file, unless it could be a credential that was put in the wrong place.
func quote(name string) string {
	if !plainName.MatchString(name) {
		return "[not shown]"
	}
	return strconv.Quote(name)
}

// suggest words the fix for a name that is not known. If it looks like a slip of the hand, meant is the right name.
func suggest(name string, known []string) (fix, meant string) {
	if len(known) == 0 {
		return "none is defined, so add it first", ""
	}
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), comparedBytes)]) }
	name = fold(name)
	distance := make(map[string]int, len(known))
	for _, candidate := range known {
		compared := candidate
		if !strings.Contains(name, "/") {
			compared = path.Base(candidate) // so that Madrid finds Europe/Madrid
		}
		distance[candidate] = levenshtein.ComputeDistance(name, fold(compared))
	}
	nearest := slices.SortedFunc(slices.Values(known), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	switch {
	case distance[nearest[0]] <= (utf8.RuneCountInString(name)+2)/3:
		return fmt.Sprintf("did you mean %q?", nearest[0]), nearest[0]
	case len(nearest) > maxChoices:
		return "the nearest are: " + strings.Join(nearest[:maxChoices], ", "), ""
	default:
		return "use one of: " + strings.Join(nearest, ", "), ""
	}
}
