package whatsapp

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	signalLog "go.mau.fi/libsignal/logger"
	waLog "go.mau.fi/whatsmeow/util/log"
)

const withheld = "…"

var longNumber = regexp.MustCompile(`\d{7,}`)

// libraryLog passes whatsmeow's log to slog. Its details hold people's numbers and names, so only the debug level shows them.
type libraryLog struct{ log *slog.Logger }

func (l libraryLog) Errorf(format string, args ...any) { l.write(slog.LevelError, format, args) }
func (l libraryLog) Warnf(format string, args ...any)  { l.write(slog.LevelWarn, format, args) }
func (l libraryLog) Infof(format string, args ...any)  { l.write(slog.LevelDebug, format, args) }
func (l libraryLog) Sub(string) waLog.Logger           { return l }

// Debugf drops its lines, which hold every frame and the secrets of pairing.
func (libraryLog) Debugf(string, ...any) {}

func (l libraryLog) write(level slog.Level, format string, args []any) {
	ctx := context.Background()
	if !l.log.Enabled(ctx, slog.LevelDebug) {
		args = redact(args)
	}
	l.log.Log(ctx, level, "whatsmeow: "+fmt.Sprintf(format, args...))
}

func redact(args []any) []any {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, time.Duration:
			safe[i] = arg
		case error:
			safe[i] = verbatim(scrub(arg))
		default:
			safe[i] = verbatim(withheld)
		}
	}
	return safe
}

// verbatim prints the same under any verb.
type verbatim string

func (v verbatim) Format(out fmt.State, _ rune) { fmt.Fprint(out, string(v)) }

// libsignal has one logger for the process, which prints to standard output. Its failures reach whatsmeow's log as errors.
func init() { signalLog.Logger = silence{} }

type silence struct{}

func (silence) Debug(_, _ string)   {}
func (silence) Info(_, _ string)    {}
func (silence) Warning(_, _ string) {}
func (silence) Error(_, _ string)   {}
func (silence) Configure(string)    {}
