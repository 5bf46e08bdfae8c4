package evals

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"switchboard/agents"
	"switchboard/configs"
)

type file struct {
	Team  string `yaml:"team"` // of the cases that name none
	Cases []Case `yaml:"cases"`
}

// Load reads a file of cases for some teams. A case that names no team, in a file that names none, is for the fallback.
// The error lists the file's problems, each with its line and its fix.
func Load(path string, teams map[string]*agents.Team, fallback string) ([]Case, error) {
	known := slices.Sorted(maps.Keys(teams))
	read, err := configs.LoadBeside(path, func(f *file) (problems []configs.Problem) {
		if f.Team != "" && teams[f.Team] == nil {
			return []configs.Problem{configs.Unknown("team", "team", f.Team, known)}
		}
		named := map[[2]string]bool{}
		for i := range f.Cases {
			c := &f.Cases[i]
			var own []configs.Problem
			switch c.Team = cmp.Or(c.Team, f.Team, fallback); {
			case c.Team == "":
				own = []configs.Problem{{Field: "name", Cause: "the case does not say which team it is for", Fix: `add "team: ID" to it, or to the top of the file`}}
			case teams[c.Team] == nil:
				own = []configs.Problem{configs.Unknown("team", "team", c.Team, known)}
			case c.Name != "" && named[[2]string{c.Team, c.Name}]:
				own = []configs.Problem{{Field: "name", Cause: "an earlier case has this name", Fix: "give each its own"}}
			default:
				own = c.Problems(teams[c.Team])
			}
			named[[2]string{c.Team, c.Name}] = true
			for _, p := range own {
				p.Field = fmt.Sprintf("cases[%d].%s", i, p.Field)
				problems = append(problems, p)
			}
		}
		return problems
	})
	if err != nil {
		return nil, err
	}
	return read.Cases, nil
}
