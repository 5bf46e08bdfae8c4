package documents

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"
)

func readXLSX(ctx context.Context, data []byte, limit limits) (content, error) {
	layouts, err := surveyWorkbook(ctx, data, limit)
	if err != nil {
		return content{}, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: int64(limit.bytes), UnzipXMLSizeLimit: int64(limit.bytes), // so that nothing goes to disk
		ShortDatePattern: "yyyy-mm-dd", // the default depends on the reader's country
	})
	if err != nil {
		return content{}, fmt.Errorf("it is damaged, or not an Excel workbook: %w", err)
	}
	defer func() { _ = book.Close() }()
	if book.SheetCount == 0 {
		return content{}, errors.New("it is damaged, or not an Excel workbook")
	}
	var c content
	room := budget{limit: limit}
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		s, err := readSheet(ctx, book, name, layouts[name], &room)
		if err != nil {
			return content{}, err
		}
		c.sheets = append(c.sheets, s)
	}
	return c, nil
}

func readSheet(ctx context.Context, book *excelize.File, name string, l layout, room *budget) (sheet, error) {
	if l.uncomputed != "" {
		return sheet{}, fmt.Errorf("sheet %q, cell %s: the formula has no saved result: open the file in a spreadsheet and save it", name, l.uncomputed)
	}
	rows, err := book.Rows(name)
	if err != nil {
		return sheet{}, fmt.Errorf("sheet %q is damaged: %w", name, err)
	}
	s := sheet{name: name}
	var above []string
	for line := 1; rows.Next() && ctx.Err() == nil; line++ {
		cells, err := rows.Columns()
		if err != nil {
			return sheet{}, s.problem(line, "it is damaged: %w", err)
		}
		above = l.show(line, cells, above)
		if err := s.add(line, above, room); err != nil {
			return sheet{}, err
		}
	}
	if err := rows.Close(); err != nil {
		return sheet{}, fmt.Errorf("sheet %q is damaged: %w", name, err)
	}
	return s, nil
}
