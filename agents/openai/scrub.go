package openai

import (
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"switchboard/secrets"
)

const (
	maxErrorLength = 500 // characters
	// minSecretLength leaves out placeholder keys such as "x", which would mask a letter of every other word.
	minSecretLength = 4
)

// echo finds what may be part of a key: its ends around a mask, as in sk-ab***cd, or a long run of its characters.
var echo = regexp.MustCompile(`([\w-]*)(?:[*•…]+|\.{3,})([\w-]*)|([\w-]{12,})`)

// credentials lists the secrets of a provider in the forms in which a server sees them.
func credentials(o Options, user *url.Userinfo) []secrets.Secret {
	all := append(slices.Collect(maps.Values(o.Headers)), o.APIKey)
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		all = append(all, secrets.Secret(basic), secrets.Secret(password), secrets.Secret(user.Username()))
	}
	// The longest go first, since one may be a part of another.
	slices.SortFunc(all, func(a, b secrets.Secret) int { return len(b) - len(a) })
	return slices.DeleteFunc(all, func(secret secrets.Secret) bool { return len(secret) < minSecretLength })
}

// scrub is the text of err on one short line, without the secrets, whole or in part.
func scrub(err error, all []secrets.Secret) string {
	line := oneLine(secrets.Scrub(err, all...).Error())
	return echo.ReplaceAllStringFunc(line, func(found string) string {
		parts := echo.FindStringSubmatch(found)
		head, tail, run := parts[1], parts[2], parts[3]
		for _, secret := range all {
			if head != "" && strings.HasPrefix(string(secret), head) ||
				tail != "" && strings.HasSuffix(string(secret), tail) ||
				run != "" && strings.Contains(string(secret), run) {
				return secret.String()
			}
		}
		return found
	})
}

// oneLine bounds a text, and keeps it from forging lines in a log or steering a terminal.
func oneLine(text string) string {
	words := strings.FieldsFunc(text[:min(len(text), maxErrorBytes)], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxErrorLength {
		line = append(line[:maxErrorLength], '…')
	}
	return string(line)
}
