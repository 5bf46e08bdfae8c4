// Package placeholder is the {name} syntax of a tool's settings. It imports nothing of the gateway,
// so that the configuration is checked by the same rules that tools run by.
package placeholder

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The names that stand for the customer's identity.
const (
	ID        = "customer.id"
	Name      = "customer.name"
	Phone     = "customer.phone"
	Channel   = "customer.channel"
	Attribute = "customer.attributes." // and then the attribute's name
)

var pattern = regexp.MustCompile(`\{[\pL_][\pL\pN_.-]*\}`)

// Names lists the placeholders of a text, without their braces.
func Names(text string) []string {
	names := pattern.FindAllString(text, -1)
	for i, name := range names {
		names[i] = strings.Trim(name, "{}")
	}
	return names
}

// Whole returns the name of the placeholder that is all of a text, if there is one.
func Whole(text string) (name string, ok bool) {
	return strings.Trim(text, "{}"), text != "" && pattern.FindString(text) == text
}

// Fill replaces each placeholder with its value. Placeholders inside a value stay as they are.
func Fill(text string, value func(name string) (string, error)) (filled string, first error) {
	filled = pattern.ReplaceAllStringFunc(text, func(found string) string {
		text, err := value(strings.Trim(found, "{}"))
		first = cmp.Or(first, err)
		return text
	})
	return filled, first
}

// IsIdentity tells a name that the gateway supplies from an argument's.
func IsIdentity(name string) bool {
	return slices.Contains([]string{ID, Name, Phone, Channel}, name) || strings.HasPrefix(name, Attribute) && name != Attribute
}
