package documents

import (
	"context"
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxCellBytes = 128 << 10 // more than Excel lets a cell hold

// layout is what a sheet shows that its rows do not say. Columns count from 0.
type layout struct {
	hidden     map[int]bool // by column
	merged     map[cell]int // the last line of the merged cell that starts here
	until      map[int]int  // by column, the last line of the merged cell that show has reached
	uncomputed string       // a cell with a formula and no value
}

type cell struct{ line, column int }

// show repeats a cell that is merged down the rows in each of them, and empties hidden columns.
func (l layout) show(line int, cells, above []string) []string {
	for column, text := range above {
		if text != "" && line <= l.until[column] && len(cells) > 0 {
			cells = append(cells, make([]string, max(column+1-len(cells), 0))...)
			cells[column] = text
		}
	}
	for column := range cells {
		if last, ok := l.merged[cell{line, column}]; ok {
			l.until[column] = last
		}
		if l.hidden[column] {
			cells[column] = ""
		}
	}
	return cells
}

// surveyWorkbook returns each sheet's layout, by name. It also holds the file to its limits and proves its XML whole,
// before excelize sees it: that library takes a broken sheet for a short one, and loads a sheet entire to tell its layout.
func surveyWorkbook(ctx context.Context, data []byte, limit limits) (map[string]layout, error) {
	file, err := openArchive(data, limit)
	if err != nil {
		return nil, err
	}
	s := survey{links: map[string]string{}, targets: map[string]string{}}
	byPart := map[string]layout{}
	for _, part := range file.parts {
		s.part, s.layout = part.Name, layout{hidden: map[int]bool{}, merged: map[cell]int{}, until: map[int]int{}}
		if ext := strings.ToLower(path.Ext(part.Name)); !slices.Contains([]string{".xml", ".rels"}, ext) {
			continue
		}
		if err := file.walk(ctx, part, s.visit); err != nil {
			return nil, err
		}
		byPart[part.Name] = s.layout
	}
	layouts := map[string]layout{}
	for name, link := range s.links {
		l, ok := byPart[s.targets[link]]
		if !ok {
			return nil, fmt.Errorf("it is damaged: sheet %q is missing", name)
		}
		layouts[name] = l
	}
	return layouts, nil
}

// survey follows the tokens of SpreadsheetML.
type survey struct {
	links   map[string]string // a relationship's ID, by sheet name
	targets map[string]string // a part's name, by relationship ID

	part       string
	layout     layout
	cell       xml.StartElement
	rowCells   int  // with a value, in the open row
	textBytes  int  // in the open cell or shared string
	needsValue bool // the open cell has a formula, and no result so far
}

func (s *survey) visit(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		s.start(token)
	case xml.CharData:
		s.textBytes += len(token)
	case xml.EndElement:
		switch name := token.Name.Local; {
		case (name == "c" || name == "si") && s.textBytes > maxCellBytes:
			return fmt.Errorf("it has a cell of more than %d KiB", maxCellBytes>>10)
		case name == "v" && (s.textBytes > 0 || attribute(s.cell, "t") == "str"):
			s.needsValue = false
		case name == "c" && s.needsValue:
			s.layout.uncomputed = attribute(s.cell, "r")
		case name == "row" && s.rowCells > maxColumns:
			return tooMany(maxColumns, "columns")
		}
	}
	return nil
}

func (s *survey) start(element xml.StartElement) {
	switch element.Name.Local {
	case "sheet":
		if strings.HasPrefix(path.Base(s.part), "workbook") {
			s.links[attribute(element, "name")] = attribute(element, "id")
		}
	case "Relationship":
		if strings.HasPrefix(path.Base(s.part), "workbook") {
			target, absolute := strings.CutPrefix(attribute(element, "Target"), "/")
			if !absolute {
				target = path.Join(s.part, "../..", target)
			}
			s.targets[attribute(element, "Id")] = target
		}
	case "col":
		hidden, _ := strconv.ParseBool(attribute(element, "hidden"))
		first, _ := strconv.Atoi(attribute(element, "min"))
		last, _ := strconv.Atoi(attribute(element, "max"))
		for column := max(first, 1); hidden && column <= min(last, maxColumns); column++ {
			s.layout.hidden[column-1] = true
		}
	case "mergeCell":
		from, to, _ := strings.Cut(attribute(element, "ref"), ":")
		column, first, _ := excelize.CellNameToCoordinates(from)
		_, last, _ := excelize.CellNameToCoordinates(to)
		s.layout.merged[cell{first, column - 1}] = last
	case "row":
		s.rowCells = 0
	case "c", "si":
		s.cell, s.textBytes, s.needsValue = element, 0, false
	case "f":
		s.needsValue = true
	case "v":
		s.rowCells++
		s.textBytes = 0
	}
}
