package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"switchboard/agents"
	"switchboard/channels/terminal"
	"switchboard/configs"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/sessions/sqlite"
)

type chatCommand struct {
	configFlag
	Team string `arg:"" optional:"" help:"The team to talk to, if there are several."`
}

// Run puts the real router behind the terminal, on a store of its own, so that it can run beside a gateway.
func (c chatCommand) Run(ctx context.Context, std stdio) (err error) {
	p, built, err := c.fileTeams(ctx, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "switchboard-chat")
	defer func() { err = errors.Join(err, p.Close(), os.RemoveAll(dir)) }()
	if err != nil {
		return err
	}
	team, err := c.pick(p.config, built)
	if err != nil {
		return err
	}
	store, err := sqlite.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	channel := terminal.New()
	r := router.New(router.Options{Store: store, Teams: built, Log: p.log, Routes: []router.Route{{Name: terminal.Address.Channel, Channel: channel, Team: team.ID}}})
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	running.Go(func() { r.Run(ctx) })

	fmt.Fprintf(std.out, "You are a customer of %s. /reset starts afresh, and Ctrl-D ends the chat.\n", team.Name)
	if notice := p.notice(); notice != "" {
		fmt.Fprintln(std.out, notice)
	}
	if err := converse(ctx, std, channel, r); ctx.Err() == nil {
		return err
	}
	return nil
}

func (c chatCommand) pick(config *configs.Config, teams fixedTeams) (*agents.Team, error) {
	ids := slices.Sorted(maps.Keys(config.Teams))
	if c.Team == "" && len(ids) == 1 {
		return teams[ids[0]], nil
	}
	if team := teams[c.Team]; team != nil {
		return team, nil
	}
	return nil, fmt.Errorf("name one of the teams in %s: %s", c.Config, strings.Join(ids, ", "))
}

func converse(ctx context.Context, std stdio, channel *terminal.Terminal, r *router.Router) error {
	typed := bufio.NewReader(std.in)
	for {
		fmt.Fprint(std.out, "\n> ")
		text, err := readLine(ctx, typed)
		if text = strings.TrimSpace(text); text != "" {
			if err := exchange(ctx, std.out, channel, r, text); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			fmt.Fprintln(std.out)
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine gives up when ctx ends. A read from a terminal cannot be interrupted, so that one ends with the process.
func readLine(ctx context.Context, from *bufio.Reader) (string, error) {
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = from.ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func exchange(ctx context.Context, out io.Writer, channel *terminal.Terminal, r *router.Router, text string) error {
	seq, err := channel.Ask(ctx, text)
	if err != nil {
		return err
	}
	transcript, err := r.Transcript(ctx, sessions.IDOf(terminal.Address), seq+1, 1)
	for _, reply := range transcript.Entries {
		printLine(out, speaker(reply.Role, reply.AgentName), wording(reply.Text, reply.Files), reply.Run)
	}
	if transcript.Problem != "" {
		printNote(out, "not answered: "+transcript.Problem)
	}
	return err
}
