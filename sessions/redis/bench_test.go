package redis_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/sessions"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/storetest"
)

func BenchmarkReads(b *testing.B) {
	storetest.BenchmarkReads(b, func(b *testing.B) sessions.Store { return open(b, redistest.Start(b, "--appendonly", "no").URL) })
}

func BenchmarkTurn(b *testing.B) {
	server := redistest.Start(b)
	storetest.BenchmarkTurn(b, open(b, server.URL))

	info, seconds := connect(b, server).InfoMap(b.Context(), "cpu"), 0.0
	for _, item := range []string{"used_cpu_user", "used_cpu_sys"} {
		used, err := strconv.ParseFloat(info.Item("CPU", item), 64)
		require.NoError(b, err)
		seconds += used
	}
	b.ReportMetric(seconds*1e9/float64(b.N), "redis-ns/op")
}
