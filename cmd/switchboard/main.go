// Command switchboard puts a team of specialist AI agents behind a business's chat channels.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Demo      demoCommand      `cmd:"" help:"Run the example team in a web chat, with no set-up."`
	Init      initCommand      `cmd:"" help:"Write a starter configuration."`
	Check     checkCommand     `cmd:"" help:"Check a configuration."`
	Serve     serveCommand     `cmd:"" help:"Run the gateway."`
	Chat      chatCommand      `cmd:"" help:"Talk to a team in the terminal."`
	Eval      evalCommand      `cmd:"" help:"Run test cases, and exit with an error unless all pass."`
	Knowledge knowledgeCommand `cmd:"" help:"Search an agent's knowledge."`
	Sessions  sessionsCommand  `cmd:"" help:"List, read, forget or delete a running gateway's sessions."`
	Pair      pairCommand      `cmd:"" help:"Link a WhatsApp number, by a QR code or a code to type."`
	Reload    reloadCommand    `cmd:"" help:"Have a running gateway read its file again."`
	Export    exportCommand    `cmd:"" help:"Print the file with the agents and teams as they have been edited."`
	Backup    backupCommand    `cmd:"" help:"Write all that is stored to an archive, while gateways run."`
	Restore   restoreCommand   `cmd:"" help:"Read an archive into an empty store, of either kind."`
	Token     tokenCommand     `cmd:"" help:"Print the admin token."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

// stdio is a command's standard streams.
type stdio struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	command := kong.Parse(&commands{},
		kong.Name("switchboard"),
		kong.Description("A team of specialist AI agents behind your chat channels."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.ShortUsageOnError(),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err := command.Run(stdio{os.Stdin, os.Stdout, os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type versionCommand struct{}

func (versionCommand) Run(std stdio) error {
	_, err := fmt.Fprintln(std.out, "switchboard", version())
	return err
}

// release is set by scripts/release.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return cmp.Or(release, "(devel)")
}
