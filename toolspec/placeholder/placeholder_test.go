package placeholder_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/toolspec/placeholder"
)

func FuzzFillReplacesTheNamesOnceAndNothingElse(f *testing.F) {
	for _, seed := range []string{"/a/{id}?b={customer.attributes.año}", "{a}", "{{a}}{}{1}{b", `{"a":"{b}"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var asked []string
		filled, err := placeholder.Fill(text, func(name string) (string, error) {
			asked = append(asked, name)
			return "{" + name + "}", nil
		})
		require.NoError(t, err)
		require.Equal(t, text, filled)
		require.True(t, slices.Equal(placeholder.Names(text), asked))
		_, whole := placeholder.Whole(text)
		require.Equal(t, len(asked) == 1 && strings.HasPrefix(text, "{") && len(text) == len(asked[0])+2, whole)
	})
}
