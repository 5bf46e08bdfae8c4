package keywords_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents/knowledge/keywords"
)

func TestKeywordsHaveNoCaseAccentsOrFiller(t *testing.T) {
	for text, want := range map[string]string{
		"Hi, I’d like this month's INVOICE, please!": "month invoice",
		"Hola, ¿la reparación?":                      "reparacion",
		"Straße ΟΔΌΣ ﬁne":                            "strasse οδοσ fine",
		"साइकिल हिंदी":                               "साइकिल हिंदी",
		"\"e-bike\"* 28\x00\xff ❤️":                  "e bike 28",
	} {
		assert.Equal(t, want, strings.Join(keywords.All(text), " "))
	}
}

func TestAQueryIsDistinctAndBounded(t *testing.T) {
	var long strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&long, "bike w%d ", i)
	}

	words := keywords.Query(long.String())

	assert.Len(t, words, 32)
	assert.Equal(t, []string{"bike", "w0", "w1"}, words[:3])
	assert.Empty(t, keywords.Query(strings.Repeat("the ", 2000)+"bike"))
}
