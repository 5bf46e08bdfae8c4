package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"switchboard/toolspec/placeholder"
)

// errAbsent leaves out the query parameter, header or member that needs an argument which was not given.
var errAbsent = errors.New("is needed")

// values are what the placeholders of one call stand for. Each method keeps a value data in one kind of place.
type values map[string]any

func (v values) inText(name string) (string, error) {
	if v[name] == nil {
		return "", fmt.Errorf("%q %w", name, errAbsent)
	}
	return asText(v[name]), nil
}

// inPath refuses dot segments, which servers resolve even when they are escaped.
func (v values) inPath(name string) (string, error) {
	text, err := v.inText(name)
	if err != nil {
		return "", err
	}
	segments := "/" + strings.ReplaceAll(text, `\`, "/") + "/"
	if strings.Trim(segments, "/") == "" || strings.Contains(segments, "/./") || strings.Contains(segments, "/../") {
		return "", fmt.Errorf(`%q goes in a URL's path, so it cannot be empty, or be or hold "." or ".." as a folder`, name)
	}
	return escape(text), nil
}

func (v values) inQuery(name string) (string, error) {
	text, err := v.inText(name)
	return escape(text), err
}

func (v values) inHeader(name string) (string, error) {
	text, err := v.inText(name)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%q goes in a header, so it cannot hold a line break or another control character", name)
	}
	return text, err
}

func (v values) inObject(template map[string]any) map[string]any {
	object := make(map[string]any, len(template))
	for key, member := range template {
		if value, given := v.inJSON(member); given {
			object[key] = value
		}
	}
	return object
}

// inJSON keeps the type of a value whose placeholder is a whole string.
func (v values) inJSON(template any) (value any, given bool) {
	switch template := template.(type) {
	case map[string]any:
		return v.inObject(template), true
	case []any:
		list := []any{}
		for _, item := range template {
			if value, given := v.inJSON(item); given {
				list = append(list, value)
			}
		}
		return list, true
	case string:
		if name, whole := placeholder.Whole(template); whole {
			return v[name], v[name] != nil
		}
		text, err := placeholder.Fill(template, v.inText)
		return text, err == nil
	}
	return template, true
}

func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}

// escape leaves only letters, digits and -_.~, so it suits a path and a query alike.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
