package channels

import (
	"regexp"
	"strings"
)

var (
	phoneFiller   = regexp.MustCompile(`[\pZ\p{Pd}\p{Cf}\s().]`)
	international = regexp.MustCompile(`^(?:\+|00)?([1-9]\d{6,14})$`)
)

// Phone reads a number with its country code, however it is spaced, and returns it as "+" and digits.
func Phone(written string) (phone string, ok bool) {
	found := international.FindStringSubmatch(phoneFiller.ReplaceAllString(strings.Replace(written, "(0)", "", 1), ""))
	if found == nil {
		return "", false
	}
	return "+" + found[1], true
}
