package mcptool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/agents/tools"
)

const (
	keptStderr  = 16 << 10 // far more than is shown, so that a secret cut at its start is not
	shownStderr = 500
)

// inherited are the only variables that a child gets from the gateway: what a program needs to start.
var inherited = []string{
	"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"SYSTEMROOT", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP",
}

// child is a server that the gateway starts, and speaks to over stdio.
type child struct {
	mcp.CommandTransport
	scrubber *tools.Scrubber

	mu     sync.Mutex
	stderr []byte // its end
}

func newChild(wire context.Context, options Options, scrubber *tools.Scrubber) *child {
	c := &child{scrubber: scrubber}
	cmd := exec.CommandContext(wire, options.Command)
	for _, arg := range options.Args {
		cmd.Args = append(cmd.Args, string(arg))
	}
	cmd.Env = []string{} // nil would inherit everything
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range options.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = options.Dir, c, grace/2
	killAsGroup(cmd)
	c.Command, c.TerminateDuration = cmd, grace
	return c
}

// Write receives the child's standard error.
func (c *child) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stderr = append(c.stderr, p...)
	c.stderr = c.stderr[max(0, len(c.stderr)-keptStderr):]
	return len(p), nil
}

func (c *child) explain(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	said := strings.TrimSpace(c.scrubber.Text(string(c.stderr)))
	if said == "" {
		return err
	}
	return fmt.Errorf("%w; it last wrote %q", err, said[max(0, len(said)-shownStderr):])
}

// release ends what the child has started, as a launcher such as npx does.
func (c *child) release() {
	if c.Command.Process != nil {
		_ = c.Command.Cancel() // it fails when nothing is left
	}
}
