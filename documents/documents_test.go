package documents_test

import (
	"archive/zip"
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/documents"
)

const (
	page = `<!doctype html><title>Shop</title><style>p{}</style><nav><a>Home</a></nav><p>Wel<b>come</b> &amp; enjoy` +
		`<h2>Brakes</h2><script>alert("<p>")</script><ul><li>Pads<li>Cables</ul>` +
		`<table><tr><th>Job<th>Price<tr><td><p>New pads</p><td>&euro;25</table>`
	letter = `<w:p><w:r><w:t>Wel</w:t></w:r><w:r><w:t>come &amp; enjoy</w:t></w:r><w:del><w:r><w:t>struck out</w:t></w:r></w:del></w:p>` +
		`<w:p><w:pPr><w:pStyle w:val="Ttulo2"/></w:pPr><w:r><w:t>Brakes</w:t></w:r></w:p>` +
		`<w:p><w:r><w:t>Pads</w:t></w:r></w:p><w:p><w:r><w:t>Cables</w:t></w:r></w:p><w:tbl>` +
		`<w:tr><w:tc><w:p><w:r><w:t>Job</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>Price</w:t></w:r></w:p></w:tc></w:tr>` +
		`<w:tr><w:tc><w:p><w:r><w:t>New pads</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>€25</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`
	markdown = "Welcome & enjoy\n\n## Brakes\n\nPads\nCables\nJob | Price\nNew pads | €25\n"
)

func TestTheSameTextReadsAlikeInEachFormat(t *testing.T) {
	for name, data := range map[string][]byte{"a.md": []byte(markdown), "a.HTML": []byte(page), "a.docx": docx(t, letter)} {
		assert.Equal(t, []string{"0||Welcome & enjoy", "2|Brakes|Pads\nCables\nJob | Price\nNew pads | €25"}, outline(read(t, name, data)), name)
	}
	assert.Equal(t, []string{"0||" + strings.TrimSpace(markdown)}, outline(read(t, "a.txt", []byte(markdown))))
}

func TestAPageIsReadInTheEncodingThatItDeclares(t *testing.T) {
	assert.Equal(t, []string{"0||中文"}, outline(read(t, "a.htm", []byte("<meta charset=gbk><p>\xd6\xd0\xce\xc4"))))
}

func TestAPDFIsReadByPage(t *testing.T) {
	document := read(t, "a.pdf", pdf(words(`Reparaci\363n: 25`), "", words("Closed on Sundays")))

	assert.Equal(t, []string{"1|Page 1|Reparación: 25", "1|Page 3|Closed on Sundays"}, outline(document))
}

func TestAPDFThatABrowserPrintedIsRead(t *testing.T) {
	data, err := os.ReadFile("testdata/printed.pdf")
	require.NoError(t, err)

	assert.Equal(t, []string{"1|Page 1|Garantía\nDie Prüfung kostet 25 €.\nJob Price\nNew pads 25.00"}, outline(read(t, "printed.pdf", data)))
}

func TestAFileThatCannotBeReadWholeIsRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct {
		name, cause string
		data        []byte
	}{
		{"scan.pdf", "no legible text, as in a scan", pdf(picture)},
		{"half.pdf", "no legible text on page 2", pdf(words("Prices"), picture)},
		{"text.pdf", "not a PDF", []byte("hello")},
		{"old.doc", "only Markdown", []byte("hello")},
		{"locked.xlsx", "password", []byte("\xd0\xcf\x11\xe0 and so on")},
		{"cut.docx", "damaged", docx(t, letter)[:200]},
		{"open.docx", "damaged: word/document.xml", docx(t, "<w:p>")},
		{"sheet.docx", "not a Word document", xlsx(t, "")},
		{"letter.xlsx", "not an Excel workbook", docx(t, letter)},
		{"open.xlsx", "damaged: xl/worksheets/sheet1.xml", xlsx(t, "<sheetData><row>")},
		{"formula.xlsx", "cell B2: the formula has no saved result", xlsx(t, `<sheetData><row r="2"><c r="B2"><f>1+1</f></c></row></sheetData>`)},
		{"latin.csv", "line 2 is neither UTF-8", []byte("a,b\ncaf\xe9,1")},
		{"empty.csv", "no rows", nil},
		{"quote.csv", "line 2: a cell starts with a quote", []byte("Name,Price\n\"Lock,45\nBell,5\n")},
		{"shifted.csv", `line 3: "Bell | 5 | 50" has more cells`, []byte("Name,Price\nLock,45\nBell,5,50\nPump,20\n")},
		{"headless.csv", "the table has no header", []byte("Lock,45.00\nBell,5.50\n")},
	} {
		document, err := documents.Read(t.Context(), c.name, c.data)

		assert.ErrorContains(t, err, c.cause, c.name)
		assert.Zero(t, document, c.name)
	}
}

// claiming is a small archive whose one part says that it unpacks to the given size.
func claiming(t *testing.T, size uint64) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", CompressedSize64: 100, UncompressedSize64: size})
	require.NoError(t, err)
	_, err = part.Write(bytes.Repeat([]byte(" "), 100))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func TestAFileThatCostsTooMuchIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, cause string
		data        []byte
	}{
		{"big.txt", "larger than 32 MiB", make([]byte, documents.MaxBytes+1)},
		{"bomb.docx", "unpacks to more than 256 MiB", claiming(t, 1<<40)},
		{"bomb.xlsx", "unpacks to more than 256 MiB", claiming(t, 1<<30)},
		{"liar.docx", "damaged", claiming(t, 10)},
		{"deep.docx", "nested more than 200 deep", docx(t, strings.Repeat("<w:p>", 100_000))},
		{"deep.xlsx", "nested more than 200 deep", xlsx(t, strings.Repeat("<row>", 100_000))},
		{"wide.csv", "more than 256 columns", []byte(strings.Repeat("a,", 300))},
		{"wide.xlsx", "more than 256 columns", xlsx(t, `<sheetData><row r="1"><c r="XFD1"><v>1</v></c></row></sheetData>`)},
		{"far.xlsx", "damaged", xlsx(t, `<sheetData><row r="1"><c><v>1</v></c></row><row r="2000000000"><c><v>1</v></c></row></sheetData>`)},
		{"cell.xlsx", "a cell of more than 128 KiB", xlsx(t, `<sheetData><row><c><v>`+strings.Repeat("1", 200_000)+`</v></c></row></sheetData>`)},
		{"long.csv", "more than 4000000 cells", bytes.Repeat([]byte("a,b,c,d,e,f,g,h\n"), 500_001)},
	} {
		_, err := documents.Read(t.Context(), c.name, c.data)

		assert.ErrorContains(t, err, c.cause, c.name)
	}
}

func TestAStrangersFileHasTighterLimits(t *testing.T) {
	for name, data := range map[string][]byte{
		"200 pages.pdf":    pdf(slices.Repeat([]string{""}, 201)...),
		"200000 cells.csv": bytes.Repeat([]byte("a,b\n"), 100_001),
		"500000 tags.html": bytes.Repeat([]byte("<b>"), 500_001),
		"32 MiB.docx":      claiming(t, 33<<20),
	} {
		_, err := documents.Text(t.Context(), name, "", data, 100)

		limit, _, _ := strings.Cut(name, ".")
		assert.ErrorContains(t, err, "more than "+limit)
	}
}

func TestTextSaysWhatItLeavesOut(t *testing.T) {
	text, err := documents.Text(t.Context(), "file", "text/csv; charset=utf-8", []byte("Año;Día\n1;2"), 7)
	require.NoError(t, err)
	assert.Equal(t, "Año | D\n[The rest of the file is left out.]", text)

	text, err = documents.Text(t.Context(), "a.pdf", "text/plain", pdf(words("Invoice"), picture), 100)
	require.NoError(t, err)
	assert.Contains(t, text, "Invoice\n[Left out, because there is no legible text on page 2")
}

func TestACancelledReadGivesNoPart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, data := range map[string][]byte{"a.html": []byte(page), "a.docx": docx(t, letter), "a.pdf": pdf(words("a"))} {
		_, err := documents.Read(ctx, name, data)

		assert.ErrorIs(t, err, context.Canceled, name)
	}
}
