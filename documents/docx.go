package documents

import (
	"context"
	"encoding/xml"
	"errors"
	"path"
	"strconv"
	"strings"
)

// wordParts are the parts that matter, in the order to read them.
var wordParts = []string{"styles.xml", "header*.xml", "document*.xml", "footnotes.xml", "endnotes.xml", "footer*.xml"}

func readDOCX(ctx context.Context, data []byte, limit limits) (content, error) {
	file, err := openArchive(data, limit)
	if err != nil {
		return content{}, err
	}
	word := wordText{levels: map[string]int{}}
	for _, pattern := range wordParts {
		for _, part := range file.parts {
			if wanted, _ := path.Match("word/"+pattern, part.Name); !wanted {
				continue
			}
			if err := file.walk(ctx, part, word.visit); err != nil {
				return content{}, err
			}
		}
	}
	if !word.hasBody {
		return content{}, errors.New("it is damaged, or not a Word document")
	}
	return content{sections: word.sections()}, nil
}

// wordText follows the tokens of WordprocessingML.
type wordText struct {
	outline
	levels  map[string]int // of the heading styles, by ID: Word translates a style's ID, but not its name
	style   string         // the one being defined
	level   int            // of the open paragraph
	skipped int            // the depth inside an element that is not shown
	inText  bool
	hasBody bool
}

func (w *wordText) visit(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if name := token.Name.Local; w.skipped > 0 || name == "Fallback" || name == "del" || name == "moveFrom" || name == "pPrChange" {
			w.skipped++
		} else {
			w.start(token)
		}
	case xml.EndElement:
		if w.skipped > 0 {
			w.skipped--
		} else {
			w.end(token.Name.Local)
		}
	case xml.CharData:
		if w.inText {
			w.write(string(token))
		}
	}
	return nil
}

func (w *wordText) start(element xml.StartElement) {
	switch element.Name.Local {
	case "body":
		w.hasBody = true
	case "style":
		w.style = attribute(element, "styleId")
	case "name":
		if level, ok := strings.CutPrefix(strings.ToLower(attribute(element, "val")), "heading "); ok {
			number, _ := strconv.Atoi(level)
			w.levels[w.style] = max(number, 0)
		}
	case "pStyle":
		w.level = w.levels[attribute(element, "val")]
	case "p":
		w.level = 0
	case "t":
		w.inText = true
	case "tab", "br", "cr":
		w.write(" ")
	case "noBreakHyphen":
		w.write("-")
	case "tc":
		w.startCell()
	}
}

func (w *wordText) end(name string) {
	switch name {
	case "t":
		w.inText = false
	case "p":
		w.endLine(w.level)
	case "tc":
		w.endCell()
	case "tr":
		w.endLine(0)
	}
}
