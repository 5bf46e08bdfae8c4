package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestKnowledgeSearchShowsWhatAnAgentWouldBeGiven(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.NoError(os.Mkdir(filepath.Join(s.dir, "own"), 0o700))
	for name, content := range map[string]string{
		"own/prices.csv": "SKU;Name;Price\n007;Lock;69,50\n",
		"own/old.xls":    "x",
		"terms.md":       "# Warranty\nTwo years on a lock.",
		defaultConfig: `
knowledge: {own: {paths: [own]}, terms: {paths: [terms.md]}}
agents:
  sales: {model: offline, purpose: selling, knowledge: [own]}
  admin: {model: offline, purpose: invoices}
  alone: {model: offline, purpose: nothing}
teams:
  shop: {members: [sales, admin], knowledge: [terms]}
`,
	} {
		s.NoError(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}

	sales := s.ok("knowledge", "search", "sales", "a", "lock")
	s.Contains(sales, "prices.csv: prices\n    SKU: 007 | Name: Lock | Price: 69,50")
	s.Contains(sales, "terms.md: Warranty\n    Two years on a lock.")
	s.Contains(sales, "old.xls: only Markdown")
	s.NotContains(s.ok("knowledge", "search", "admin", "lock"), "69,50")
	s.Contains(s.ok("knowledge", "search", "sales", "saddle"), "nothing is found")
	s.Contains(s.ok("knowledge", "search", "alone", "lock"), "alone has no knowledge")
	s.Contains(s.fails("knowledge", "search", "nobody", "lock"), "admin, alone, sales")
}
