package redis

import (
	"context"
	"embed"
	"fmt"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/sessions"
)

//go:embed lua
var sources embed.FS

// A full server refuses only what a platform sends again, so that the work it has can still finish.
var (
	acceptScript   = script("accept", "")
	takeScript     = script("take", "allow-oom")
	renewScript    = script("renew", "allow-oom")
	saveScript     = script("save", "allow-oom")
	annotateScript = script("annotate", "")
	eraseScript    = script("erase", "allow-oom")
	getScript      = script("get", "no-writes")
	holdScript     = script("hold", "allow-oom")
	writeScript    = script("write", "")
	deleteScript   = script("write", "allow-oom")
	exportScript   = script("export", "no-writes")
	readScript     = script("read", "no-writes")
)

func script(name, flags string) *goredis.Script {
	source := fmt.Appendf(nil, "#!lua flags=%s\nlocal inbox_page = %d\n", flags, sessions.InboxPage)
	for _, file := range []string{"session", name} {
		text, err := sources.ReadFile("lua/" + file + ".lua")
		if err != nil {
			panic(err)
		}
		source = append(source, text...)
	}
	return goredis.NewScript(string(source))
}

// call is one run of a script.
type call struct {
	script *goredis.Script
	keys   []string
	args   []any // as go-redis takes them
	reply  *goredis.Cmd
}

// run sends calls in a pipeline that they share with other callers'. Each has its own reply or error afterwards.
func (s *Store) run(ctx context.Context, calls ...*call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.calls.Do(calls...)
}

func (s *Store) flush(calls []*call) error {
	ctx := context.Background() // the client's own timeouts bound the wait
	pipe := s.client.Pipeline()
	for _, c := range calls {
		c.reply = c.script.EvalSha(ctx, pipe, c.keys, c.args...)
	}
	if _, err := pipe.Exec(ctx); err == nil {
		return nil
	}
	// A server forgets its scripts when it restarts, and inside a pipeline go-redis does not send them again.
	for _, c := range calls {
		if goredis.HasErrorPrefix(c.reply.Err(), "NOSCRIPT") {
			c.reply = c.script.Eval(ctx, pipe, c.keys, c.args...)
		}
	}
	_, _ = pipe.Exec(ctx) // each reply holds its own error
	return nil
}

// ask runs one call. An empty reply stands for the error ifEmpty.
func (s *Store) ask(ctx context.Context, c *call, ifEmpty error) (reply, error) {
	if err := s.run(ctx, c); err != nil {
		return nil, err
	}
	r, err := replyOf(c)
	if err == nil && len(r) == 0 {
		err = ifEmpty
	}
	return r, err
}

// confirm runs one call that answers yes or no.
func (s *Store) confirm(ctx context.Context, c *call) (bool, error) {
	if err := s.run(ctx, c); err != nil {
		return false, err
	}
	return c.reply.Bool()
}
