package documents_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"switchboard/documents"
)

var (
	columns = []string{"SKU", "Name", "Price"}
	rows    = [][]string{{"007", "Lock, folding", "69,50"}, {"010", `26" wheel`, "1.120,00"}, {"011", "Bell", "5,00"}}
)

func TestACSVGivesTheSameRowsHoweverItWasSaved(t *testing.T) {
	const (
		header = "SKU;Name;Price\n"
		first  = "007;Lock, folding;69,50\n"
		rest   = "010;26\" wheel;1.120,00\n011;Bell;5,00\n"
		clean  = header + first + rest
	)
	excel, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ";", "\t"))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"semicolons":      clean,
		"commas":          "SKU,Name,Price\n007,\"Lock, folding\",\"69,50\"\n010,\"26\"\" wheel\",\"1.120,00\"\n011,Bell,\"5,00\"",
		"tabs in UTF-16":  excel,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"a sep line":      "sep=|\n" + strings.ReplaceAll(clean, ";", "|"),
		"a title":         "Prices, with VAT;;\n\n" + clean,
		"a dated title":   "Prices;valid from;2025-03-01\n" + clean,
		"empty rows":      "\n" + header + ";;\n" + first + "\n\n" + rest + ";;\n",
		"empty columns":   ";" + strings.TrimSuffix(strings.ReplaceAll(clean, "\n", ";\n;"), ";"),
		"spaces":          strings.ReplaceAll(clean, ";", " ; "),
		"repeated header": header + first + header + rest,
	} {
		t.Run(name, func(t *testing.T) {
			tables := read(t, "prices.csv", []byte(content)).Tables

			require.Len(t, tables, 1)
			assert.Equal(t, columns, tables[0].Columns)
			assert.Equal(t, rows, tables[0].Rows)
		})
	}
}

func TestColumnsGetDistinctNamesWithTheirUnits(t *testing.T) {
	document := read(t, "a.csv", []byte("Name,Price,price,Weight\n,€,€,(kg)\nLock,45,40,1.2\nBell,5,4,0.1\n"))

	assert.Equal(t, []documents.Table{{
		Columns: []string{"Name", "Price (€)", "price (€) (column C)", "Weight (kg)"},
		Rows:    [][]string{{"Lock", "45", "40", "1.2"}, {"Bell", "5", "4", "0.1"}},
	}}, document.Tables)
	assert.Len(t, read(t, "a.csv", []byte("Name,Price\nLock,ask\nBell,5\n")).Tables[0].Rows, 2)
}

func TestATableBelowAnotherKeepsItsOwnHeader(t *testing.T) {
	document := read(t, "a.csv", []byte("Name,Price\nLock,45\n\nRentals\nName,Per day\nTown 3,12\n"))

	assert.Equal(t, []documents.Table{
		{Columns: []string{"Name", "Price"}, Rows: [][]string{{"Lock", "45"}}},
		{Title: "Rentals", Columns: []string{"Name", "Per day"}, Rows: [][]string{{"Town 3", "12"}}},
	}, document.Tables)
}

func TestAWorkbookIsReadAsItIsShown(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Parts", "B2", []any{"Prices with VAT"}, nil, []any{"SKU", "Kind", "Price", "Our cost"},
		[]any{7, "Lock", 69.5, 30}, nil, []any{"010", "Bell", 5, 1}, []any{11, nil, 1120, 2})
	fill(t, book, "Jobs", "A1", []any{"Job", "Minutes"}, []any{"Puncture", 15})
	fill(t, book, "Margins", "A1", []any{"Job", "Margin"}, []any{"Puncture", 9})
	for column, format := range map[string]string{"B": "000", "D": `"€"#,##0.00`} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Parts", column+"5", column+"8", style))
	}
	require.NoError(t, book.MergeCell("Parts", "B2", "D2"))
	require.NoError(t, book.MergeCell("Parts", "C7", "C8"))
	require.NoError(t, book.SetColVisible("Parts", "E", false))
	require.NoError(t, book.SetSheetVisible("Margins", false))

	assert.Equal(t, []documents.Table{
		{
			Sheet: "Parts", Title: "Prices with VAT", Columns: []string{"SKU", "Kind", "Price"},
			Rows: [][]string{{"007", "Lock", "€69.50"}, {"010", "Bell", "€5.00"}, {"011", "Bell", "€1,120.00"}},
		},
		{Sheet: "Jobs", Columns: []string{"Job", "Minutes"}, Rows: [][]string{{"Puncture", "15"}}},
	}, read(t, "prices.xlsx", saved(t, book)).Tables)
}
