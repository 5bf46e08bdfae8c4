package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"switchboard/evals"
	"switchboard/web/api"
)

const defaultCases = "cases.yaml"

type evalCommand struct {
	gatewayFlags
	Files []string `arg:"" optional:"" name:"file" help:"The files of cases (default: cases.yaml beside the configuration)."`
	Saved bool     `help:"Run a gateway's saved cases, on its teams as they have been edited."`
	Team  string   `placeholder:"ID" help:"Run only this team's cases."`
}

func (c evalCommand) Run(ctx context.Context, std stdio) error {
	run := c.fromFiles
	if c.Saved || c.URL != "" {
		run = c.throughGateway
	}
	report, err := run(ctx, std)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case len(report.Results) == 0:
		return errors.New("there is no case to run, so nothing was tested")
	}
	printReport(std.out, report)
	if report.Passed < len(report.Results) {
		return fmt.Errorf("%d of %d did not pass", len(report.Results)-report.Passed, len(report.Results))
	}
	return nil
}

func (c evalCommand) throughGateway(ctx context.Context, _ stdio) (evals.Report, error) {
	if len(c.Files) > 0 {
		return evals.Report{}, errors.New("a file's cases run with no gateway: leave out either the file, or --saved and --url")
	}
	client, err := c.client(ctx)
	if err != nil {
		return evals.Report{}, err
	}
	return client.RunCases(ctx, api.CaseChoice{Team: c.Team})
}

func (c evalCommand) fromFiles(ctx context.Context, std stdio) (_ evals.Report, err error) {
	p, built, err := c.fileTeams(ctx, warnings(std))
	if err != nil {
		return evals.Report{}, err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	var only string
	if team, err := (chatCommand{configFlag: c.configFlag}).pick(p.config, built); err == nil {
		only = team.ID
	}
	if len(c.Files) == 0 {
		c.Files = []string{filepath.Join(filepath.Dir(c.Config), defaultCases)}
	}
	var chosen []evals.Saved
	for _, file := range c.Files {
		cases, err := evals.Load(file, built, only)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("there is no %s: name a file of cases, or run a gateway's with --saved", file)
		}
		if err != nil {
			return evals.Report{}, err
		}
		for _, one := range cases {
			if c.Team == "" || c.Team == one.Team {
				chosen = append(chosen, evals.Saved{Case: one})
			}
		}
	}
	if notice := p.notice(); notice != "" {
		fmt.Fprint(std.out, notice, "\n\n")
	}
	return evals.Run(ctx, chosen, built, nil), nil
}

func printReport(out io.Writer, report evals.Report) {
	for _, r := range report.Results {
		if r.Verdict == evals.Passed {
			continue
		}
		fmt.Fprintf(out, "%-7s %s: %s\n", strings.ToUpper(string(r.Verdict)), plain(r.Team), plain(r.Name))
		for _, reason := range r.Reasons {
			printNote(out, reason)
		}
		if r.Answer != "" {
			printLine(out, "  "+r.Agent, r.Answer, nil)
		}
		fmt.Fprintln(out)
	}
	if c := report.Confusion; len(c.Agents) > 0 {
		fmt.Fprintln(out, "Who should have answered (rows), and who did (columns):")
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
		for _, agent := range c.Agents {
			fmt.Fprint(table, "\t", plain(agent))
		}
		fmt.Fprintln(table, "\t")
		for i, row := range c.Counts {
			fmt.Fprint(table, plain(c.Agents[i]))
			for _, count := range row {
				fmt.Fprint(table, "\t", count)
			}
			fmt.Fprintln(table, "\t")
		}
		_ = table.Flush() // fails only if nobody reads
		fmt.Fprintln(out)
	}
	cost := "no cost is known"
	if report.Usage.Cost > 0 {
		cost = fmt.Sprintf("cost %.4f", report.Usage.Cost)
	}
	fmt.Fprintf(out, "Passed: %d. Failed: %d. Errors: %d.\nTokens: %d in, %d out; %s.\n",
		report.Passed, report.Failed, report.Errors, report.Usage.Input, report.Usage.Output, cost)
}
