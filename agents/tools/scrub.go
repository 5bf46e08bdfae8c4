package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"switchboard/secrets"
)

// Values are headers or variables, by name. Any of them may be a secret.
type Values = map[string]secrets.Secret

// Shorter values would mask parts of ordinary words and numbers.
const (
	minNamedSecret = 4
	minOtherSecret = 8
)

var (
	credentialName = regexp.MustCompile(`(?i)(auth(orization)?|key|token|secret|pass(word)?|pwd|cookie|sig(nature)?|credential)s?($|[^a-z])`)
	// ordinary is a word, a date, a media type, a folder or a site: settings that results may well hold too.
	ordinary = regexp.MustCompile(`^([A-Z]?[a-z]+|[A-Z]+|\d{4}-\d\d-\d\d|(application|text)/[\w.+-]+|(/[a-z][\w.-]*)+/?|https?://[\w.:-]+(/[a-z]*\d?)*)$`)
)

// Scrubber masks a tool's secrets, as they are and as a server may have encoded them.
type Scrubber struct {
	forms    []string // the longest first, so that none leaves the end of another
	replacer *strings.Replacer
}

// NewScrubber finds the secrets among a URL's query and the other values of a tool: each one whose name
// says that it is a credential, and each other one that is not short or ordinary.
func NewScrubber(address secrets.Secret, values ...Values) *Scrubber {
	s := &Scrubber{}
	s.addURL(string(address))
	for _, named := range values {
		for name, value := range named {
			s.addValue(name, string(value))
			s.addURL(string(value))
		}
	}
	slices.SortFunc(s.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	s.forms = slices.Compact(s.forms)
	var pairs []string
	for _, form := range s.forms {
		pairs = append(pairs, form, secrets.Secret(form).String())
	}
	s.replacer = strings.NewReplacer(pairs...)
	return s
}

func (s *Scrubber) addURL(address string) {
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		s.addValue("password", password)
	}
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			name, value = "", pair
		}
		decoded, _ := url.QueryUnescape(value)
		s.addValue(name, value)
		s.addValue(name, decoded)
	}
}

// addValue also covers the parts that a server may echo alone, such as the token after "Bearer".
func (s *Scrubber) addValue(name, value string) {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \n;=", r) })
	for i, part := range append(parts, value) {
		named := i >= len(parts)-1 && credentialName.MatchString(name)
		if named && len(part) >= minNamedSecret || len(part) >= minOtherSecret && !ordinary.MatchString(part) {
			s.add(part)
		}
	}
}

func (s *Scrubber) add(secret string) {
	quoted, _ := json.Marshal(secret) // a string always encodes
	strict := string(quoted[1 : len(quoted)-1])
	loose := strings.NewReplacer(`\u0026`, "&", `\u003c`, "<", `\u003e`, ">").Replace(strict)
	s.forms = append(s.forms, secret, strict, loose, strings.ReplaceAll(loose, "/", `\/`),
		url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret))
}

// Text returns text without the secrets.
func (s *Scrubber) Text(text string) string { return s.replacer.Replace(text) }

// Error reads like err without the secrets, and without the URL of a failed request.
func (s *Scrubber) Error(err error) error {
	text := err.Error()
	if failed, ok := errors.AsType[*url.Error](err); ok {
		text = strings.Replace(text, failed.Error(), failed.Err.Error(), 1)
	}
	return errors.New(s.Text(text))
}

// File overwrites the secrets with asterisks, which keeps the offsets inside a document right.
func (s *Scrubber) File(data []byte) []byte {
	for _, form := range s.forms {
		if bytes.Contains(data, []byte(form)) {
			data = bytes.ReplaceAll(data, []byte(form), bytes.Repeat([]byte("*"), len(form)))
		}
	}
	return data
}
