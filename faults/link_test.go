package faults

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/sessions/redis/redistest"
)

func startRedis(t *testing.T) *redistest.Server { return redistest.Start(t, "--appendfsync always") }

func urlOf(address string) string { return "redis://" + address }

// link is one gateway's network to Redis.
type link struct {
	w       *world
	address string
	cut     sync.RWMutex // while it is locked, bytes wait, and they arrive late when it is unlocked
	lossy   atomic.Bool  // every other reply is dropped with its connection, after its command has run
}

func (w *world) link(to string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = listener.Close() })
	l := &link{w: w, address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.connect(near, to)
		}
	}()
	return l
}

func (l *link) connect(near net.Conn, to string) {
	far, err := net.Dial("tcp", to)
	if err != nil {
		_ = near.Close()
		return
	}
	go l.carry(far, near, false)
	l.carry(near, far, true)
}

func (l *link) carry(to io.WriteCloser, from io.Reader, replies bool) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if replies && l.lossy.Load() && l.w.roll(2) == 0 {
			l.w.count("replies of Redis dropped")
			return
		}
		l.cut.RLock()
		_, err = to.Write(buffer[:n])
		if l.cut.RUnlock(); err != nil {
			return
		}
	}
}
