package audit_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/audit"
	"switchboard/sessions/sqlite"
)

func TestPagesHoldOnlyAProjectsEntriesLatestFirst(t *testing.T) {
	store, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	start := time.Now()
	for i := range 16 {
		entry := audit.Entry{At: start.Add(time.Duration(i)), Project: []string{"a", "b", "", "b"}[i%4], Subject: strconv.Itoa(i)}
		require.NoError(t, audit.Record(t.Context(), store, entry))
	}

	var pages [][]string
	for query := (audit.Query{Project: "a", Limit: 2}); ; {
		page, err := audit.List(t.Context(), store, query)
		require.NoError(t, err)
		var subjects []string
		for _, entry := range page.Entries {
			subjects = append(subjects, entry.Subject)
		}
		if pages, query.After = append(pages, subjects), page.Next; page.Next == "" {
			break
		}
	}
	assert.Equal(t, [][]string{{"12", "8"}, {"4", "0"}}, pages)

	all, err := audit.List(t.Context(), store, audit.Query{})
	require.NoError(t, err)
	assert.Len(t, all.Entries, 16)
}
