package main

import (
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
	to io.Writer

	mu        sync.Mutex
	lines     []byte
	gathering bool
}

func (g *gatherer) Write(line []byte) (int, error) {
	const most = 4096 // what a pipe takes whole
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.gathering {
		g.gathering = true
		time.AfterFunc(gatherTime, g.flush)
		return g.to.Write(line)
	}
	if len(g.lines)+len(line) > most {
		g.write()
	}
	g.lines = append(g.lines, line...)
	return len(line), nil
}

func (g *gatherer) flush() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gathering = false
	g.write()
}

func (g *gatherer) write() {
	if len(g.lines) > 0 {
		_, _ = g.to.Write(g.lines) // there is nowhere to log a failure
		g.lines = g.lines[:0]
	}
}
