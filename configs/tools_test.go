package configs_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
	"switchboard/secrets"
)

func TestAnHTTPToolKeepsItsSchemaAsWritten(t *testing.T) {
	tool := load(t, `
tools:
  book:
    type: http
    description: Books
    method: POST
    url: ${BASE:-https://shop.example}/{customer.id}/{size}
    headers: {Authorization: "Bearer ${KEY}"}
    body: {who: "{customer.attributes.tier}", fixed: [1, "1", True, 007, null, ""]}
    parameters:
      properties:
        size: {enum: [&two "2", *two, !!str 3, 4.5]}
        day: {type: [string, "null"], maxLength: 10}
`+oneAgent, variables{"KEY": "k-1"}).Tools["book"]

	assert.Equal(t, `{"properties":{"size":{"enum":["2","2","3",4.5]},"day":{"type":["string","null"],"maxLength":10}}}`, string(tool.HTTP.Parameters))
	assert.JSONEq(t, `{"who":"{customer.attributes.tier}","fixed":[1,"1",true,"007",null,""]}`, string(tool.HTTP.Body))
	assert.Equal(t, map[string]secrets.Secret{"KEY": "k-1"}, tool.Variables)
	assert.Equal(t, "write", tool.Risk)
	assert.Equal(t, 30*time.Second, tool.Timeout)
}

func TestChosenMCPToolsTakeTheirEntrysPolicyAndRunBesideTheFile(t *testing.T) {
	dir := t.TempDir()
	config, err := configs.Load(save(t, dir, "f.yaml", `
tools:
  crm:
    type: mcp
    command: crm-server
    approval: always
    tools:
      note:
      orders.find: {risk: read, approval: never, bind: {user: "{customer.id}"}}
`+oneAgent), variables{}.lookup)

	require.NoError(t, err)
	server := config.Tools["crm"].MCP
	assert.Equal(t, filepath.Clean(dir), server.Dir)
	assert.Equal(t, configs.MCPChoice{Risk: "write", Approval: "always", Bind: map[string]string{}}, server.Tools["note"])
	assert.Equal(t, configs.MCPChoice{Risk: "read", Approval: "never", Bind: map[string]string{"user": "{customer.id}"}}, server.Tools["orders.find"])
}

func TestAMistakeInAToolIsOneProblemOnItsLine(t *testing.T) {
	const (
		httpTool = "tools: {t: {type: http, description: d, method: POST,\n "
		withURL  = "tools: {t: {type: http, description: d, method: POST, url: 'http://h',\n "
		mcpTool  = "tools: {t: {type: mcp, command: c,\n "
	)
	named := func(id string) string { return "tools: {\n " + id + ": {type: http, description: d, url: 'http://h'" }
	for text, want := range map[string]string{
		named("a.b"):                                              "not a valid tool name",
		named("a__b"):                                             "not a valid tool name",
		named("ask_user"):                                         "a built-in tool",
		named("lookup_rows"):                                      "a built-in tool",
		named("transfer_to_x"):                                    "are for teammates",
		named("delegate_to"):                                      "are for teammates",
		named("t") + ", body: {a: 1}":                             "a GET has no body",
		httpTool + "url: 'http://{customer.id}/x'":                "no placeholder in it",
		httpTool + "url: 'http://h{customer.id}'":                 "no placeholder in it",
		httpTool + "url: 'http://h:{customer.id}/'":               "no placeholder in it",
		httpTool + "url: 'http://u:p@h/'":                         "no password",
		httpTool + "url: 'http://h/?{customer.id}=1'":             "name of a query parameter",
		httpTool + "url: 'http://h/{customer.phne}'":              `unknown placeholder {customer.phne}; did you mean "customer.phone"?`,
		withURL + "headers: {X-A: '{day}'}":                       "unknown placeholder {day}",
		withURL + "headers: {X-A: '${ODD}'}":                      "unknown placeholder; ",
		withURL + "headers: {Host: h}":                            "the gateway sets the header Host",
		withURL + "body: {a: ['{day}']}":                          "unknown placeholder {day}",
		withURL + "body: {a: {customer.id}}":                      "put the placeholder in quotes",
		withURL + "body: text":                                    "takes a block of keys",
		withURL + "risk: critical, approval: never":               "always needs approval",
		withURL + "parameters: {type: array}":                     `its type must be "object"`,
		withURL + "parameters: {required: day}":                   "wrong kind of value",
		withURL + "parameters: {properties: {a: {type: strng}}}":  `the type "strng"`,
		withURL + "parameters: {properties: {a: {pattern: '('}}}": "pattern",
		withURL + "parameters: {$ref: 'http://127.0.0.1:1/s'}":    "own definitions",
		withURL + "parameters: {allOf: [{$ref: '#'}]}":            "leads back to itself",
		withURL + "parameters: {$defs: {a: {$ref: '#/$defs/a'}}}": "leads back to itself",
		mcpTool + "tools: {}":                                     "has no tools",
		mcpTool + "tools: {a: {}}, url: 'http://h'":               "url does not apply",
		mcpTool + "tools: {a: {}}, env: {U: '{customer.id}'}":     "share the connection",
		mcpTool + "tools: {a: {bind: {u: '{customer.idd}'}}}":     "unknown placeholder",
		mcpTool + "tools: {a: {risk: critical, approval: never}}": "always needs approval",
		"tools: {\n t: {type: mcp, tools: {a: {}}":                "has no command or url",
	} {
		found := problems(t, text+"}}"+oneAgent, variables{"ODD": "a{hidden}b"})
		if assert.Len(t, found, 1, text) {
			assert.Regexp(t, `^2:\d+: `, found[0], text)
			assert.Contains(t, found[0], want, text)
		}
	}
}
