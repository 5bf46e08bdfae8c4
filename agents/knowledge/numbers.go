package knowledge

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	// quantity is a cell with one number, and perhaps a currency or a unit: €1,890.00, 12,50 EUR, 1 234,5 kg.
	quantity = regexp.MustCompile(`^(-?)(?:[a-z]{0,3}\p{Sc}|[a-z]{2,3}\.? )? ?(-?)([.,]?\d[\d.,' ]*(?:e[+-]?\d+)?)\D*$`)
	// unclear is a number whose one mark may be a decimal one, or may set off thousands.
	unclear = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// lazyNumbers reads a column as numbers when that is first asked for. A cell with no number is NaN, which no comparison matches.
func lazyNumbers(cells []string) func() ([]float64, error) {
	return sync.OnceValues(func() ([]float64, error) {
		written := make([]string, len(cells))
		marks := map[string]bool{} // the decimal marks that the clear cells use
		for i, cell := range cells {
			if parts := quantity.FindStringSubmatch(cell); parts != nil {
				written[i] = parts[1] + parts[2] + strings.ReplaceAll(strings.ReplaceAll(parts[3], " ", ""), "'", "")
				marks[decimalMark(written[i])] = true
			}
		}
		numbers := make([]float64, len(cells))
		for i, text := range written {
			mark := decimalMark(text)
			if mark == "" && strings.ContainsAny(text, ".,") {
				if marks["."] == marks[","] {
					return nil, fmt.Errorf("%q may have decimals or thousands, and its column does not show which", cells[i])
				}
				if mark = "."; marks[","] {
					mark = ","
				}
			}
			numbers[i] = parseNumber(text, mark)
		}
		return numbers, nil
	})
}

// decimalMark is the one that a number shows its writer to use, or "".
func decimalMark(number string) string {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || unclear.MatchString(strings.TrimPrefix(number, "-")) {
		return ""
	}
	last := number[at : at+1]
	if strings.Count(number, last) > 1 {
		return otherMark(last)
	}
	return last
}

func otherMark(mark string) string {
	if mark == "," {
		return "."
	}
	return ","
}

func parseNumber(text, mark string) float64 {
	number, err := strconv.ParseFloat(strings.ReplaceAll(strings.ReplaceAll(text, otherMark(mark), ""), ",", "."), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}
