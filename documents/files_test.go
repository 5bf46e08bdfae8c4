package documents_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"switchboard/documents"
)

func read(t testing.TB, name string, data []byte) documents.Document {
	t.Helper()
	document, err := documents.Read(t.Context(), name, data)
	require.NoError(t, err)
	return document
}

// outline lists the sections that say something, as level|heading|body.
func outline(document documents.Document) []string {
	var lines []string
	for _, s := range document.Sections {
		if body := strings.TrimSpace(s.Body); body != "" || s.Heading != "" {
			lines = append(lines, fmt.Sprintf("%d|%s|%s", s.Level, s.Heading, body))
		}
	}
	return lines
}

func zipped(t testing.TB, parts map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func docx(t testing.TB, body string) []byte {
	t.Helper()
	const namespace = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">`
	return zipped(t, map[string]string{
		"word/styles.xml":   `<w:styles` + namespace + `<w:style w:styleId="Ttulo2"><w:name w:val="heading 2"/></w:style></w:styles>`,
		"word/document.xml": `<w:document` + namespace + `<w:body>` + body + `</w:body></w:document>`,
	})
}

// xlsx is a workbook whose first sheet, Sheet1, has the given XML inside its root element.
func xlsx(t testing.TB, sheet string) []byte {
	t.Helper()
	const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	return zipped(t, map[string]string{
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + relationships + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + relationships +
			`"><sheets><sheet name="Sheet1" sheetId="1" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + relationships + `/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
		"xl/worksheets/sheet1.xml": `<worksheet>` + sheet + `</worksheet>`,
	})
}

func fill(t testing.TB, book *excelize.File, sheet, corner string, rows ...[]any) {
	t.Helper()
	_, err := book.NewSheet(sheet)
	require.NoError(t, err)
	column, line, err := excelize.CellNameToCoordinates(corner)
	require.NoError(t, err)
	for i, cells := range rows {
		start, err := excelize.CoordinatesToCellName(column, line+i)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(sheet, start, &cells))
	}
}

func saved(t testing.TB, book *excelize.File) []byte {
	t.Helper()
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.Bytes()
}

// picture is the content of a page that shows an image and no text.
const picture = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"

func words(text string) string { return "BT /F 12 Tf 50 700 Td (" + text + ") Tj ET" }

// pdf has a page for each content stream.
func pdf(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}
	var kids []string
	for _, content := range pages {
		kids = append(kids, fmt.Sprint(len(objects)+1, " 0 R"))
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(kids, " "))
	out, table := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(out))
}
