package documents_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"switchboard/documents"
)

// fuzz checks that whatever is read is well formed, and that no refusal is a panic of ours in disguise.
func fuzz(f *testing.F, name string, wrap func(testing.TB, string) []byte, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		document, err := documents.Read(t.Context(), name, wrap(t, content))
		if err != nil {
			require.NotContains(t, err.Error(), "runtime error")
			return
		}
		for _, s := range document.Sections {
			require.True(t, utf8.ValidString(s.Heading+s.Body))
			require.True(t, 0 <= s.Level && s.Level <= documents.MaxLevel)
		}
		for _, table := range document.Tables {
			require.NotContains(t, table.Columns, "")
			for _, cells := range table.Rows {
				require.Len(t, cells, len(table.Columns))
			}
		}
	})
}

func bare(_ testing.TB, content string) []byte { return []byte(content) }

func FuzzCSV(f *testing.F) {
	fuzz(f, "a.csv", bare, "a,b\n1,2", "sep=;\nTitle\n\na;b\n;€\n\"x\";1,5\n\nMore\na;c\ny;2", "\xff\xfea\x00\t\x00b\x00")
}

func FuzzMarkdown(f *testing.F) {
	fuzz(f, "a.md", bare, markdown, "---\na: b\n---\nA\n===\n> - # b\n```\n# c\n```\n#")
}

func FuzzHTML(f *testing.F) {
	fuzz(f, "a.html", bare, page, "<meta charset=latin1><td><h1>\xe9</table>")
}

func FuzzDOCX(f *testing.F) { fuzz(f, "a.docx", docx, letter) }

func FuzzXLSX(f *testing.F) {
	fuzz(f, "a.xlsx", xlsx, `<cols><col min="3" max="3" hidden="1"/></cols><sheetData>`+
		`<row r="1"><c r="A1" t="str"><v>a</v></c><c r="B1" t="inlineStr"><is><t>b</t></is></c></row>`+
		`<row r="2"><c r="A2"><v>1</v></c><c r="B2"><f>A2</f><v>1</v></c></row><row r="3"><c r="B3"><v>2</v></c></row>`+
		`</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>`)
}
