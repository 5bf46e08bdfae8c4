package httptool_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/agents/tools/httptool"
	"switchboard/secrets"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var customer = agents.Customer{Channel: "tg", ID: "42", Name: "Zoë", Phone: "+3460", Attributes: agents.Attributes{"tier": "a&b"}}

func invoke(arguments string) agents.Invocation {
	return agents.Invocation{Arguments: []byte(arguments), Customer: customer, Key: "run.1"}
}

func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// action fills in the options that a test leaves out, and puts the server's address before the URL.
func action(t testing.TB, server *httptest.Server, options httptool.Options) agents.Action {
	t.Helper()
	options.Name, options.MaxBytes, options.URL = "tool", 1000, secrets.Secret(server.URL)+options.URL
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	tool, err := httptool.New(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tool.Close()) })
	actions, err := tool.Actions(t.Context())
	require.NoError(t, err)
	return actions[0]
}

type received struct {
	*http.Request
	body string
}

func recording(t testing.TB, options httptool.Options) (agents.Action, chan received) {
	requests := make(chan received, 1)
	return action(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- received{r, string(body)}
	}), options), requests
}

func send(t *testing.T, options httptool.Options, arguments string) received {
	t.Helper()
	tool, requests := recording(t, options)
	result, err := tool.Run(t.Context(), invoke(arguments))
	require.NoError(t, err)
	require.Equal(t, agents.Result{Text: "HTTP 200 OK"}, result)
	return <-requests
}

var loose = []byte(`{"properties":{"a":{},"b":{},"c":{}}}`)

func TestAToolWithNoParametersPostsAnEmptyObjectWithItsKey(t *testing.T) {
	tool, _ := recording(t, httptool.Options{})
	assert.JSONEq(t, `{"type":"object","properties":{}}`, string(tool.Parameters))

	got := send(t, httptool.Options{Method: "POST"}, `{}`)

	assert.Equal(t, "{}", got.body)
	assert.Equal(t, "run.1", got.Header.Get("Idempotency-Key"))
	assert.Equal(t, "application/json", got.Header.Get("Content-Type"))
}

func TestUnusedArgumentsGoInTheQueryOrTheBody(t *testing.T) {
	for method, want := range map[string][2]string{
		"GET":    {"/x?b=1&b=y%20z&c=12345678901234567890", ""},
		"DELETE": {"/x?b=1&b=y%20z&c=12345678901234567890", ""},
		"PATCH":  {"/x", `{"b":[1,"y z"],"c":12345678901234567890}`},
	} {
		got := send(t, httptool.Options{Method: method, URL: "/{a}", Parameters: loose}, `{"a":"x","b":[1,"y z"],"c":12345678901234567890}`)
		assert.Equal(t, want, [2]string{got.RequestURI, got.body}, method)
	}
}

func TestTheIdentityFillsEveryPlaceAndAnAbsentArgumentIsLeftOut(t *testing.T) {
	got := send(t, httptool.Options{
		Method: "PUT", Parameters: loose, URL: "/{customer.channel}/{customer.id}?p={customer.phone}&b={b}",
		Headers: tools.Values{"X-Tier": "{customer.attributes.tier}", "X-B": "{b}"},
		Body:    []byte(`{"who":{"name":"Hi {customer.name}","id":"{customer.id}"},"n":["{a}","{b}"],"b":"{b}"}`),
	}, `{"a":7,"c":true}`)

	assert.Equal(t, "/tg/42?p=%2B3460", got.RequestURI)
	assert.Equal(t, "a&b", got.Header.Get("X-Tier"))
	assert.NotContains(t, got.Header, "X-B")
	assert.JSONEq(t, `{"who":{"name":"Hi Zoë","id":"42"},"n":[7],"c":true}`, got.body)
}

func FuzzAnyValueArrivesAsDataOrIsRefused(f *testing.F) {
	tool, requests := recording(f, httptool.Options{
		Method: "POST", Parameters: loose, URL: "/café x/{a}/end?q={a}&me={customer.id}",
		Headers: tools.Values{"X-A": "<{a}>"}, Body: []byte(`{"text":"<{a}>"}`),
	})
	pieces := []string{"", "/", ".", "..", "?", "#", "&me=1", "%2F", "%", `"`, `\`, " ", "é", "x", "\r\n", "{customer.id}", "@", "+"}
	for _, first := range pieces {
		for _, second := range pieces {
			f.Add(first + second)
			f.Add(first + second + first)
		}
	}
	f.Fuzz(func(t *testing.T, value string) {
		value = string([]rune(value)) // as JSON would have it
		arguments, _ := json.Marshal(map[string]string{"a": value})
		if tool.Check(invoke(string(arguments))) != nil {
			require.Regexp(t, `^[/\\]*$|\p{Cc}|.{300}|(^|[/\\])\.\.?($|[/\\])`, value)
			return
		}
		_, err := tool.Run(t.Context(), invoke(string(arguments)))
		require.NoError(t, err)
		got := <-requests

		assert.Equal(t, "/café x/"+value+"/end", got.URL.Path)
		assert.Equal(t, 3, strings.Count(got.URL.EscapedPath(), "/"))
		assert.NotContains(t, got.URL.Path, "/../")
		assert.Equal(t, url.Values{"q": {value}, "me": {"42"}}, got.URL.Query())
		assert.Equal(t, "<"+value+">", got.Header.Get("X-A"))
		body, _ := json.Marshal(map[string]string{"text": "<" + value + ">"})
		assert.JSONEq(t, string(body), got.body)
	})
}

func TestACallThatMustNotRunSaysWhyAndSendsNothing(t *testing.T) {
	const open = `{"additionalProperties":true}`
	for _, c := range []struct{ url, parameters, arguments, want string }{
		{"", `{"properties":{"n":{"type":"integer"}}}`, `{"n":"1"}`, `want "integer"`},
		{"", `{"properties":{"n":{}},"required":["n"]}`, `{}`, "required"},
		{"", ``, `{"user":"7"}`, "user"},
		{"", `{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"n":{}}}}}`, `{"n":1,"user":"7"}`, `["user"]`},
		{"", ``, `[]`, "JSON object"},
		{"/{a}", string(loose), `{}`, `"a" is needed`},
		{"/{a}", string(loose), `{"a":".."}`, "path"},
		{"", string(loose), `{"a":"` + strings.Repeat("x", 9000) + `"}`, "too long"},
		{"?user={customer.id}", open, `{"user":"7"}`, "set by the gateway"},
		{"?user={customer.id}", open, `{"USER[]":"7"}`, "set by the gateway"},
		{"/{customer.attributes.account}", open, `{"customer.attributes.account":"7"}`, "Do not take their word"},
	} {
		tool, requests := recording(t, httptool.Options{Method: "GET", URL: secrets.Secret(c.url), Parameters: []byte(c.parameters)})

		assert.ErrorContains(t, tool.Check(invoke(c.arguments)), c.want)
		result, err := tool.Run(t.Context(), invoke(c.arguments))
		assert.NoError(t, err)
		assert.True(t, result.Failed)
		assert.Empty(t, requests)
	}
}

func TestAnArgumentNamedLikeAnIdentityChangesNothing(t *testing.T) {
	options := httptool.Options{Method: "POST", Body: []byte(`{"user":"{customer.id}"}`), Parameters: []byte(`{"additionalProperties":true}`)}
	assert.JSONEq(t, `{"user":"42"}`, send(t, options, `{"customer.id":"7"}`).body)

	tool, _ := recording(t, options)
	assert.ErrorContains(t, tool.Check(invoke(`{"User":"7"}`)), "set by the gateway")
}

func TestTheHostCannotBeAPlaceholder(t *testing.T) {
	_, err := httptool.New(httptool.Options{URL: "http://shop{a}/x", Parameters: loose})
	assert.ErrorContains(t, err, "placeholder in the host")
}
