package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"switchboard/channels/terminal"
	"switchboard/conversation"
)

// printLine prints a line of a transcript, after whatever in its run a reader would want to know.
func printLine(out io.Writer, from, text string, run *conversation.Run) {
	if run != nil {
		for _, step := range run.Steps {
			switch step.Kind {
			case conversation.Handoff:
				printNote(out, strings.TrimSuffix(step.Agent+" hands off to "+step.Subject+": "+step.Detail, ": "))
			case conversation.ToolCall:
				printNote(out, step.Agent+" calls "+step.Subject+": "+string(step.Outcome))
			case conversation.Member:
				printNote(out, step.Agent+" works for the team: "+string(step.Outcome))
			case conversation.Refusal:
				printNote(out, "refused "+step.Subject+": "+step.Detail)
			}
		}
	}
	fmt.Fprintf(out, "%s: ", plain(from))
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			fmt.Fprint(out, "    ") // so that nobody's words can pass for another speaker's
		}
		fmt.Fprintln(out, plain(line))
	}
}

func printNote(out io.Writer, note string) { fmt.Fprintf(out, "  (%s)\n", plain(note)) }

func speaker(role conversation.Role, agent string) string {
	if role == conversation.Agent {
		return agent
	}
	return string(role)
}

// plain keeps customers' and models' text from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

func wording(text string, files []conversation.File) string {
	return terminal.Text(conversation.Line{Text: text, Files: files})
}
