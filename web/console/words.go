package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"switchboard/web/api"
)

// words are the functions that every template may call.
var words = template.FuncMap{
	"segment":   url.PathEscape, // for an ID in data-api
	"json":      toJSON,         // for data-body
	"indented":  indented,
	"customer":  customer,
	"count":     count[int],
	"number":    humanize.Comma,
	"size":      func(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) },
	"duration":  duration,
	"cost":      cost,
	"plain":     plain,
	"lower":     strings.ToLower,
	"arguments": arguments,
	"sentence":  sentence,
}

func toJSON(value any) (string, error) {
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

// indented lays out JSON without changing a value, and leaves other text as it is.
func indented(text string) string {
	var laid bytes.Buffer
	if json.Indent(&laid, []byte(text), "", "  ") != nil {
		return text
	}
	return laid.String()
}

// customer is the best name that the platform gave for a session's customer.
func customer(s api.Session) string {
	switch {
	case s.Name != "":
		return s.Name
	case s.Username != "":
		return "@" + s.Username
	case s.Phone != "":
		return s.Phone
	case len(s.ChatID) > 20: // longer than any phone number: a hash, which its start tells apart
		return fmt.Sprintf("Visitor %.6s", s.ChatID)
	}
	return s.ChatID
}

// count is such as "1 message" or "2 messages".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
}

// cost has no currency, since that is whichever the provider's prices are in.
func cost(amount float64) string {
	switch {
	case amount == 0:
		return "–"
	case amount < 1:
		return fmt.Sprintf("%.4f", amount)
	}
	return fmt.Sprintf("%.2f", amount)
}

// sentence gives an error's text its capital.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// arguments lays out a call's JSON with the characters that hide or reorder text as escapes, so that what is read is what runs.
func arguments(call json.RawMessage) string {
	var shown strings.Builder
	for _, r := range indented(string(call)) {
		if unicode.Is(unicode.Cf, r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
