package knowledge_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/knowledge"
)

const prices = "Prices with VAT\n\nSKU;Name;Categoría;Price\n007;Lock;Seguridad;69,50 €\n7;Bell;Seguridad;5,00 €\n010;Volt Step;Eléctrica;1.890 €\n011;Old lock;Seguridad;ask\n"

func skus(text string) []string {
	var all []string
	for _, found := range regexp.MustCompile(`SKU: (\S+)`).FindAllStringSubmatch(text, -1) {
		all = append(all, found[1])
	}
	return all
}

func TestRowsAreLookedUpExactly(t *testing.T) {
	index := load(t, folder(t, map[string]string{"prices.csv": prices, "stock.csv": "SKU,Stock\nX1,3\n"}))

	assert.Equal(t, "[prices.csv: prices › Prices with VAT]\nSKU: 007 | Name: Lock | Categoría: Seguridad | Price: 69,50 €",
		call(t, index, knowledge.LookupTool, `{"value":"007"}`).Text)
	for arguments, want := range map[string][]string{
		`{"value":"7"}`:           {"7"},
		`{"value":" volt  STEP"}`: {"010"},
		`{"value":"Volt"}`:        nil,
		`{"table":"stock.csv"}`:   {"X1"},
		`{"filters":[{"column":"categoria","equals":"electrica"}]}`:                     {"010"},
		`{"filters":[{"column":"Name","contains":"lock"}]}`:                             {"007", "011"},
		`{"filters":[{"column":"Price","min":1000}]}`:                                   {"010"},
		`{"filters":[{"column":"Name","contains":"l"},{"column":"Price","max":69.50}]}`: {"007", "7"},
	} {
		result := call(t, index, knowledge.LookupTool, arguments)

		assert.False(t, result.Failed, arguments)
		assert.Equal(t, want, skus(result.Text), arguments)
	}
}

func TestALookupThatCannotBeExactTellsTheModelWhy(t *testing.T) {
	index := load(t, folder(t, map[string]string{"a.csv": "Name;Price\nLock;1.250\nBell;5\n"}))

	for arguments, cause := range map[string]string{
		`{"filters":[{"column":"Cost","max":9}]}`:  "a.csv: Name | Price",
		`{"filters":[{"column":"Price"}]}`:         "needs equals",
		`{"filters":[{"column":"Name","max":9}]}`:  "holds no numbers",
		`{"filters":[{"column":"Price","max":9}]}`: `"1.250" may have decimals or thousands`,
		`{"sku":"Lock"}`:                           "do not fit the schema",
		`{"offset":-1}`:                            "negative",
	} {
		result := call(t, index, knowledge.LookupTool, arguments)

		assert.True(t, result.Failed, arguments)
		assert.Contains(t, result.Text, cause)
	}
}

func TestManyRowsComeInPages(t *testing.T) {
	lines := []string{"SKU,Name"}
	for i := range 22 {
		lines = append(lines, fmt.Sprintf("A%d,Lock", i))
	}
	index := load(t, folder(t, map[string]string{"a.csv": strings.Join(lines, "\n")}))

	first := call(t, index, knowledge.LookupTool, `{"value":"lock"}`).Text
	assert.Len(t, skus(first), 20)
	assert.Contains(t, first, "22 rows match. Add a filter, or go on with offset 20.")
	assert.Equal(t, []string{"A20", "A21"}, skus(call(t, index, knowledge.LookupTool, `{"value":"lock","offset":20}`).Text))
}

func TestTheSearchToolFetchesMoreThanThePromptHolds(t *testing.T) {
	index := load(t, folder(t, map[string]string{"a.md": strings.Repeat("# Chains\nOil them.\n", 9)}))

	assert.Len(t, find(t, index, "chain"), 3)
	assert.Equal(t, 5, strings.Count(call(t, index, knowledge.SearchTool, `{"query":"chain"}`).Text, "[a.md: Chains]\nOil them."))
	assert.Contains(t, call(t, index, knowledge.SearchTool, `{"query":"saddle"}`).Text, "Nothing was found")
}

func TestAnAgentSeesItsOwnSetsAndItsTeamsOnly(t *testing.T) {
	team := load(t, folder(t, map[string]string{"terms.md": "A lock has a warranty."}))
	sales := knowledge.Join(load(t, folder(t, map[string]string{"prices.csv": prices})), team, team)
	admin := knowledge.Join(team)

	assert.Len(t, find(t, sales, "lock"), 2)
	assert.Equal(t, []string{"terms.md|terms|A lock has a warranty."}, find(t, admin, "lock"))
	actions, err := knowledge.Join().Actions(t.Context())
	require.NoError(t, err)
	assert.Empty(t, actions)
}

func TestTheExampleShopQuotesItsPriceLists(t *testing.T) {
	const shop = "../../configs/examples/shop/knowledge/"

	assert.Contains(t, strings.Join(find(t, load(t, shop+"sales"), "How much is the vent helmet?"), "\n"),
		"SKU: AC-011 | Name: Vent helmet | Price (EUR): 64.50")
	assert.Contains(t, call(t, load(t, shop+"workshop"), knowledge.LookupTool, `{"value":"0022"}`).Text, "Job: New gear cable | Price: €18.50")
}

func FuzzAnyCellAndQuery(f *testing.F) {
	for _, seed := range []string{"€1,890.00", "-1 234,5 kg", "1.250", "1e999", "刹车Volt", "الفرامل"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		content := "SKU;Price\nA;2,50\nB;\"" + strings.ReplaceAll(text, `"`, `""`) + "\"\n"
		index := open(t, knowledge.Options{Paths: []string{folder(t, map[string]string{"a.csv": content, "b.csv": "SKU;Price\nC;2,50\n"})}})

		find(t, index, text)
		if result := call(t, index, knowledge.LookupTool, `{"filters":[{"column":"Price","min":2.5,"max":2.5}]}`); !result.Failed {
			assert.Contains(t, skus(result.Text), "C")
		}
	})
}
