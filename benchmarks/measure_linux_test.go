package benchmarks

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var binary = flag.String("binary", "", "the gateway to measure; by default it is built from this tree")

// buildDir is where the first benchmark that needs a gateway builds it, so that a run of the tests builds none.
var buildDir string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir) // it may be empty, which removes nothing
}

func executable(b *testing.B) string {
	if *binary == "" {
		var err error
		buildDir, err = os.MkdirTemp("", "benchmarks") //nolint:usetesting // it outlives this benchmark
		require.NoError(b, err)
		output, err := exec.Command("go", "build", "-o", buildDir, "switchboard/cmd/switchboard").CombinedOutput()
		require.NoError(b, err, "%s", output)
		*binary = filepath.Join(buildDir, "switchboard")
	}
	return *binary
}

// firstChat is the lowest customer's number, which serves as a chat ID and as a phone number.
const firstChat = 15550000000

// load is the work of one round: so many customers at once, each of whom asks again as soon as they have an answer.
type load struct {
	exchange
	chats, turns int
	returning    bool // every round has the same customers; otherwise each has new ones
}

// side is a gateway, and the way that customers reach it.
type side struct {
	*gateway
	via channel
}

// play returns the CPU time that a round took.
func (l load) play(s side, round int) time.Duration {
	first := firstChat
	if !l.returning {
		first += round * l.chats
	}
	before := s.cpu()
	var customers sync.WaitGroup
	for chat := range l.chats {
		customers.Go(func() { s.via(s.gateway, first+chat, l.question, l.turns) })
	}
	if customers.Wait(); s.b.Failed() {
		s.b.FailNow()
	}
	return s.cpu() - before
}

// compare reports the CPU time of a turn on two sides, and their ratio. They play by turns, so that a busy machine slows
// both alike. A first, short round opens connections and fills caches, and does not count.
func (l load) compare(b *testing.B, subject, base side) {
	warm := l
	warm.turns = 1
	warm.play(subject, 0)
	warm.play(base, 0)
	var used, baseline time.Duration
	for round := 1; b.Loop(); round++ {
		used += l.play(subject, round)
		baseline += l.play(base, round)
	}
	turns := b.N * l.chats * l.turns
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(used.Microseconds())/float64(turns), "cpu-µs/turn")
	b.ReportMetric(float64(baseline.Microseconds())/float64(turns), "base-µs/turn")
	b.ReportMetric(float64(used)/float64(baseline), "ratio")
}
