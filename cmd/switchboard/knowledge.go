package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/configs"
)

type knowledgeCommand struct {
	configFlag

	Search searchCommand `cmd:"" help:"Print the passages and rows that an agent would be given for a message."`
}

type searchCommand struct {
	Agent string   `arg:"" help:"The agent's ID."`
	Query []string `arg:"" help:"A customer's words."`
}

// Run searches once for each team that the agent is in, since each adds knowledge of its own.
func (c searchCommand) Run(ctx context.Context, std stdio, parent *knowledgeCommand) (err error) {
	p, built, err := parent.fileTeams(ctx, newLog(configs.Log{Level: "warn"}, std.err))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if _, ok := p.config.Agents[c.Agent]; !ok {
		return fmt.Errorf("name one of the agents in %s: %s", parent.Config, strings.Join(slices.Sorted(maps.Keys(p.config.Agents)), ", "))
	}
	if problems := p.unreadable(); problems != nil {
		fmt.Fprintf(std.err, "These files are left out:\n%v\n", problems)
	}
	for _, index := range p.knowledge {
		if err := index.Embed(ctx); err != nil {
			fmt.Fprintf(std.err, "Some passages are searched by words alone: %v\n", err)
		}
	}

	inTeam := false
	for _, id := range slices.Sorted(maps.Keys(p.config.Teams)) {
		if agent := findAgent(built[id], c.Agent); agent != nil {
			inTeam = true
			fmt.Fprintf(std.out, "In team %s:\n", id)
			err = errors.Join(err, c.print(ctx, std.out, agent))
		}
	}
	if inTeam {
		return err
	}
	return c.print(ctx, std.out, findAgent(built[c.Agent], c.Agent))
}

// findAgent looks in inner teams too.
func findAgent(team *agents.Team, id string) *agents.Agent {
	for _, member := range team.Members {
		if member.Team == nil && member.ID == id {
			return member
		}
		if member.Team != nil {
			if inner := findAgent(member.Team, id); inner != nil {
				return inner
			}
		}
	}
	return nil
}

func (c searchCommand) print(ctx context.Context, out io.Writer, agent *agents.Agent) error {
	if agent.Knowledge == nil {
		printNote(out, agent.ID+" has no knowledge")
		return nil
	}
	found, err := agent.Knowledge.Search(ctx, strings.Join(c.Query, " "))
	if err == nil && len(found) == 0 {
		printNote(out, "nothing is found")
	}
	for _, passage := range found {
		printLine(out, passage.Source, passage.Title+"\n"+passage.Text+"\n", nil)
	}
	return err
}
