package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	binary   = flag.String("binary", "", "the gateway to test; by default it is built from this tree")
	seed     = flag.Uint64("seed", 1, "decides what customers say, and which faults come")
	messages = flag.Int("messages", 600, "the least messages in a fault test")
	faults   = flag.Int("faults", 0, "the least faults in a fault test; each kind comes at least once")
	soak     = flag.Duration("soak", 0, "how long the soak runs; the caches need 20m to have filled")
)

// patience ends a wait for what will never happen. No test depends on anything being quick.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // they mostly wait for leases to run out; the command line still overrides it
	if flag.Parse(); *binary != "" {
		m.Run()
	} else if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "faults")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	*binary = filepath.Join(dir, "switchboard")
	if output, err := exec.Command("go", "build", "-o", *binary, "switchboard/cmd/switchboard").CombinedOutput(); err != nil {
		return fmt.Errorf("building the gateway: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

// eventually polls for something that another process gives no signal of.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}
