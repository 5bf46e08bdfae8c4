package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// table does without a grid, which would wrap on a phone. Two columns make a line for each row; more make a card.
func (r *renderer) table(table *gfm.Table) {
	header := table.FirstChild()
	asCards := header.ChildCount() > 2 && header.NextSibling() != nil && hasColumns(header.NextSibling())
	if !asCards {
		r.styled(Span{Style: Bold}, func() { r.rowAsLine(header) })
	}
	for row := header.NextSibling(); row != nil; row = row.NextSibling() {
		r.gap = newLine
		if asCards {
			r.gap = blankLine
		}
		if asCards && hasColumns(row) {
			r.rowAsCard(header, row)
		} else {
			r.rowAsLine(row)
		}
		r.surplus(row.LastChild())
	}
}

// hasColumns is false for a line of prose right under a table, which Markdown counts as a row.
func hasColumns(row ast.Node) bool { return row.FirstChild().NextSibling().Lines().Len() > 0 }

func (r *renderer) rowAsLine(row ast.Node) {
	separator := ""
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		if cell.HasChildren() {
			r.pen().WriteString(separator)
			r.paragraph(cell)
			separator = " — "
		}
	}
}

func (r *renderer) rowAsCard(header, row ast.Node) {
	label, cell := header.FirstChild(), row.FirstChild()
	r.styled(Span{Style: Bold}, func() { r.field(label, cell) })
	for cell.NextSibling() != nil {
		label, cell = label.NextSibling(), cell.NextSibling()
		r.gap = newLine
		r.field(label, cell)
	}
}

func (r *renderer) field(label, cell ast.Node) {
	if label.HasChildren() {
		r.paragraph(label)
		r.pen().WriteString(": ")
	}
	if cell.HasChildren() {
		r.paragraph(cell)
	} else {
		r.pen().WriteString("–")
	}
}

// surplus writes what follows a row's last column, which Markdown would drop.
func (r *renderer) surplus(last ast.Node) {
	if last.Lines().Len() == 0 {
		return
	}
	rest, _, _ := bytes.Cut(r.source[last.Lines().At(0).Stop:], []byte(newLine))
	r.pen().Write(bytes.TrimRight(rest, "| \t"))
}

func inTable(inline ast.Node) bool {
	for inline.Type() == ast.TypeInline {
		inline = inline.Parent()
	}
	return inline.Kind() == gfm.KindTableCell
}
