package intake

import "fmt"

// Decoded, a value of three bytes takes a hundred, so a body's size alone does not bound its cost.
const (
	maxDepth  = 64
	maxValues = 20_000
)

var (
	errTooDeep = fmt.Errorf("the JSON is nested more than %d levels deep", maxDepth)
	errTooMany = fmt.Errorf("the JSON has more than %d values", maxValues)
)

// CheckJSON refuses a text that is too deep or has too many values. Whether it is JSON at all is for the decoder to say.
func CheckJSON(text []byte) error {
	var (
		depth, values int
		quoted        bool
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxDepth {
				return errTooDeep
			}
		case c == ']' || c == '}':
			depth--
			fallthrough
		case c == ',': // each value in a list or an object is followed by one of these three
			if values++; values > maxValues {
				return errTooMany
			}
		}
	}
	return nil
}
