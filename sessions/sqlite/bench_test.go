package sqlite_test

import (
	"testing"

	"switchboard/sessions"
	"switchboard/sessions/storetest"
)

func BenchmarkReads(b *testing.B) {
	storetest.BenchmarkReads(b, func(b *testing.B) sessions.Store { return open(b, b.TempDir()) })
}

func BenchmarkTurn(b *testing.B) { storetest.BenchmarkTurn(b, open(b, b.TempDir())) }
