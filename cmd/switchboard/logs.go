package main

import (
	"bufio"
	"io"
	"log/slog"
	"sync"
	"time"

	"switchboard/configs"
)

func newLog(settings configs.Log, to io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(settings.Level)) // the loader has checked it
	options := &slog.HandlerOptions{Level: level}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// warnings is the log of a command whose output is for a person.
func warnings(std stdio) *slog.Logger { return newLog(configs.Log{Level: "warn"}, std.err) }

// gatherTime is the longest that a line of a busy log waits.
const gatherTime = 20 * time.Millisecond

// gatherer writes a line at once, and those that follow closely together, so that a busy gateway does not make a system call for each turn.
type gatherer struct {
	mu        sync.Mutex
	out       *bufio.Writer
	gathering bool
}

func newGatherer(to io.Writer) *gatherer { return &gatherer{out: bufio.NewWriter(to)} }

func (g *gatherer) Write(line []byte) (n int, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(line) > g.out.Available() {
		_ = g.out.Flush() // so that no line is split; the write reports a failure
	}
	if n, err = g.out.Write(line); err == nil && !g.gathering {
		g.gathering, err = true, g.out.Flush()
		time.AfterFunc(gatherTime, g.flush)
	}
	return n, err
}

func (g *gatherer) flush() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gathering = false
	_ = g.out.Flush() // there is nowhere to log it
}
