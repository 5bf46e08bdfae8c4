package httptool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/toolspec/placeholder"
	"switchboard/toolspec/schema"
)

const maxURLBytes = 8 << 10

var (
	urlParts = regexp.MustCompile(`^((?i:https?)://[^/?#{}@]+)(/[^?#]*)?(?:\?([^#]*))?$`)
	// notInURL must be escaped by us: on meeting one, net/url encodes the whole path afresh, and %2F becomes a slash.
	notInURL = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@/?%-]`)
)

// template makes the request for a call.
type template struct {
	parameters   *schema.Schema
	method       string
	origin, path string   // no value ever goes into the origin
	query        []string // name=value
	headers      tools.Values
	body         map[string]any // nil if there is none
	placeholders []string
	reserved     []string // the names in query and body
}

func newTemplate(options Options, parameters *schema.Schema) (*template, error) {
	parts := urlParts.FindStringSubmatch(string(options.URL))
	if parts == nil {
		return nil, errors.New("its URL must be http or https, with no password, # or placeholder in the host")
	}
	t := &template{
		parameters: parameters, method: options.Method, headers: options.Headers,
		origin: parts[1], path: parts[2], query: strings.FieldsFunc(parts[3], func(r rune) bool { return r == '&' }),
		placeholders: placeholder.Names(string(options.URL) + string(options.Body)),
	}
	if len(options.Body) > 0 {
		var err error
		if t.body, err = tools.ParseArguments(options.Body); err != nil {
			return nil, errors.New("its body must be a JSON object")
		}
	}
	for _, value := range options.Headers {
		t.placeholders = append(t.placeholders, placeholder.Names(string(value))...)
	}
	t.reserved = slices.Collect(maps.Keys(t.body))
	for _, pair := range t.query {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		t.reserved = append(t.reserved, name)
	}
	return t, nil
}

// request fails with words for the model, which hold nothing of the settings but names.
func (t *template) request(ctx context.Context, call agents.Invocation) (*http.Request, error) {
	values, unused, err := t.sort(call)
	if err != nil {
		return nil, err
	}
	var inQuery tools.Arguments
	hasBody := t.method != http.MethodGet && t.method != http.MethodDelete
	if !hasBody {
		inQuery, unused = unused, tools.Arguments{}
	}
	address, err := t.address(values, inQuery)
	if err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {"switchboard"}}
	var body []byte
	if hasBody || t.body != nil {
		maps.Copy(unused, values.inObject(t.body))
		body, _ = json.Marshal(unused) // it holds only what was decoded from JSON
		header.Set("Content-Type", "application/json")
	}
	for name, text := range t.headers {
		if value, err := placeholder.Fill(string(text), values.inHeader); err == nil {
			header.Set(name, value)
		} else if !errors.Is(err, errAbsent) {
			return nil, err
		}
	}
	header.Set("Idempotency-Key", call.Key)
	request, err := http.NewRequestWithContext(ctx, t.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the tool's configured URL is not valid")
	}
	request.Header = header
	return request, nil
}

// sort checks a call, and parts the values of the placeholders from the arguments that none of them uses.
func (t *template) sort(call agents.Invocation) (used values, unused tools.Arguments, err error) {
	arguments, err := tools.ParseArguments(call.Arguments)
	if err != nil {
		return nil, nil, err
	}
	used, unused = values{}, maps.Clone(arguments)
	for _, name := range t.placeholders {
		delete(unused, name)
		if !placeholder.IsIdentity(name) {
			used[name] = arguments[name]
		} else if used[name], err = tools.Identity(call.Customer, name); err != nil {
			return nil, nil, err
		}
	}
	if err := unused.Refuse(t.reserved); err != nil {
		return nil, nil, err
	}
	return used, unused, t.parameters.Check(call.Arguments)
}

func (t *template) address(values values, extra tools.Arguments) (string, error) {
	target, err := placeholder.Fill(t.path, values.inPath)
	if err != nil {
		return "", err
	}
	var query []string
	for _, pair := range t.query {
		if filled, err := placeholder.Fill(pair, values.inQuery); err == nil {
			query = append(query, filled)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		items, isList := extra[name].([]any)
		if !isList && extra[name] != nil {
			items = []any{extra[name]}
		}
		for _, item := range items {
			query = append(query, escape(name)+"="+escape(asText(item)))
		}
	}
	if len(query) > 0 {
		target += "?" + strings.Join(query, "&")
	}
	if target = notInURL.ReplaceAllStringFunc(target, escape); len(target) > maxURLBytes {
		return "", fmt.Errorf("the arguments are too long: a URL may have %d bytes", maxURLBytes)
	}
	return t.origin + target, nil
}
