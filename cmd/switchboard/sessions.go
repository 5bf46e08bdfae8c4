package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"switchboard/web/api"
)

type sessionsCommand struct {
	gatewayFlags

	List   listCommand   `cmd:"" default:"withargs" help:"List sessions and who is handling each, latest message first."`
	Read   readCommand   `cmd:"" help:"Print a session's transcript."`
	Forget forgetCommand `cmd:"" help:"Have the agents start afresh. The transcript stays."`
	Delete deleteCommand `cmd:"" help:"Erase everything about a session."`
}

// ProvideClient gives kong the client that the subcommands take.
func (c sessionsCommand) ProvideClient(ctx context.Context) (api.Client, error) {
	return c.client(ctx)
}

type listCommand struct {
	Limit int    `default:"50" help:"How many to list."`
	After string `placeholder:"CURSOR" help:"Go on from an earlier list."`
	JSON  bool   `name:"json" help:"Print the API's JSON."`
}

func (c listCommand) Run(ctx context.Context, std stdio, client api.Client) error {
	list, err := client.List(ctx, c.After, c.Limit)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return json.NewEncoder(std.out).Encode(list)
	case len(list.Sessions) == 0:
		fmt.Fprintln(std.out, "No customer has written yet.")
		return nil
	}
	table := tabwriter.NewWriter(std.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tCHANNEL\tCUSTOMER\tHANDLING\tSTATE\tLAST MESSAGE\tPROBLEM")
	for _, s := range list.Sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.ID, s.Channel, plain(cmp.Or(s.Name, s.Username, s.ChatID)),
			s.HandlingName, s.State, localTime(s.LastMessage), plain(s.Problem))
	}
	if list.Next != "" {
		fmt.Fprintf(table, "\nThere are more: add --after %s\n", list.Next)
	}
	return table.Flush()
}

type sessionArgument struct {
	Session string `arg:"" help:"The session's ID, as listed."`
}

type readCommand struct {
	sessionArgument
	Limit  int   `default:"100" help:"How many lines to print."`
	Before int64 `placeholder:"LINE" help:"Print the lines before this one."`
	JSON   bool  `name:"json" help:"Print the API's JSON, with each turn's full trace."`
}

func (c readCommand) Run(ctx context.Context, std stdio, client api.Client) error {
	transcript, err := client.Read(ctx, c.Session, c.Before, c.Limit)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return json.NewEncoder(std.out).Encode(transcript)
	}
	printTranscript(std.out, transcript)
	return nil
}

func printTranscript(out io.Writer, t api.Transcript) {
	if t.Earlier > 0 {
		printNote(out, fmt.Sprintf("for earlier lines, add --before %d", t.Earlier))
	}
	for _, line := range t.Lines {
		printLine(out, localTime(line.At)+" "+speaker(line.Role, line.AgentName), wording(line.Text, line.Files), line.Run)
		if line.Problem != "" {
			printNote(out, cmp.Or(string(line.Delivery), "not answered")+": "+line.Problem)
		}
	}
	for _, m := range t.Inbox {
		printLine(out, localTime(m.At)+" "+string(m.Role)+", waiting", wording(m.Text, m.Files), nil)
	}
	fmt.Fprintf(out, "\nHandling: %s\n", t.HandlingName)
	if t.Problem != "" {
		fmt.Fprintf(out, "Problem: %s\n", plain(t.Problem))
	}
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

type forgetCommand struct{ sessionArgument }

func (c forgetCommand) Run(ctx context.Context, client api.Client) error {
	return client.Forget(ctx, c.Session)
}

type deleteCommand struct{ sessionArgument }

func (c deleteCommand) Run(ctx context.Context, client api.Client) error {
	return client.Delete(ctx, c.Session)
}
