package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzACursorIsRefusedOrSurvivesBeingWritten(f *testing.F) {
	for _, seed := range []string{"", "hpq0z1k2w0.abc", "-1.a.b", ".", "zzzzzzzzzzzzzz.a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, after string) {
		if cursor, err := (Paging{After: after}).cursor(); err == nil {
			again, err := Paging{After: formatCursor(cursor)}.cursor()
			require.NoError(t, err)
			require.Equal(t, cursor, again)
		}
	})
}

func FuzzNoPieceOfACellStartsAFormula(f *testing.F) {
	for _, seed := range []string{"=1+1", "a;\"=b", " @a,-b\n+c", "2027-01-02", "1,-2", "\r+", "a,\t=b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cell := textCell(text)
		require.Equal(t, strings.ReplaceAll(text, "'", ""), strings.ReplaceAll(cell, "'", ""))
		for piece := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }) {
			require.NotRegexp(t, `^[ "]*[=+@-]`, piece)
		}
	})
}
