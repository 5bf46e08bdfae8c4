package configs

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"switchboard/secrets"
	"switchboard/toolspec/placeholder"
	"switchboard/toolspec/schema"
)

// Tool is something that agents can call. Its `type` decides which other keys it takes, and which one of the pointers is set.
type Tool struct {
	Type     string                    `yaml:"type"`
	URL      secrets.Secret            `yaml:"url"`
	Headers  map[string]secrets.Secret `yaml:"headers"`
	Risk     string                    `yaml:"risk" default:"write" oneof:"read write critical"`
	Approval string                    `yaml:"approval" oneof:"always never"`
	Timeout  time.Duration             `yaml:"timeout" default:"30s" min:"1ms" max:"1h"`
	MaxBytes int                       `yaml:"max_bytes" default:"1048576" min:"100" max:"16777216"` // of a result's text
	Project  string                    `yaml:"project" format:"project"`

	// Variables are those that went into its settings, by name, so that they can be kept out of results.
	Variables map[string]secrets.Secret `yaml:"-"`

	HTTP *HTTPTool `yaml:"-" variant:"http"`
	MCP  *MCPTool  `yaml:"-" variant:"mcp"`
}

// HTTPTool is the settings of a tool of type http.
type HTTPTool struct {
	Description string          `yaml:"description" required:"say what it does, so that the model knows when to call it"`
	Method      string          `yaml:"method" default:"GET" oneof:"GET POST PUT PATCH DELETE"`
	Parameters  json.RawMessage `yaml:"parameters"`
	Body        json.RawMessage `yaml:"body"`
}

// MCPTool is the settings of a tool of type mcp. It has a Command, or else its Tool has a URL.
type MCPTool struct {
	Command string                    `yaml:"command"`
	Args    []secrets.Secret          `yaml:"args"`
	Env     map[string]secrets.Secret `yaml:"env"`
	Dir     string                    `yaml:"dir"` // default: the file's folder
	Tools   map[string]MCPChoice      `yaml:"tools" required:"name the server's tools that agents may use, each as a key"`
}

// MCPChoice is one tool of an MCP server.
type MCPChoice struct {
	Risk     string            `yaml:"risk" oneof:"read write critical"` // default: the server's entry's
	Approval string            `yaml:"approval" oneof:"always never"`    // likewise
	Bind     map[string]string `yaml:"bind"`
}

var (
	// toolID leaves two underscores in a row to the names of MCP tools.
	toolID     = regexp.MustCompile(`^[A-Za-z](_?[A-Za-z0-9-])*$`)
	headerName = regexp.MustCompile(`^[\w.-]+$`)
	queryName  = regexp.MustCompile(`(^|&)[^=&]*\{`) // with a placeholder in it
	identities = []string{placeholder.ID, placeholder.Name, placeholder.Phone, placeholder.Channel, placeholder.Attribute + "NAME"}
	// builtInTools are those that the gateway itself offers to agents.
	builtInTools = []string{"ask_user", "ask_helper", "ask_for_person", "list_tasks", "add_task", "tell_lead", "read_result", "search_knowledge", "lookup_rows"}
)

// checkTools also fills in the defaults that depend on other values.
func (l *loader) checkTools(c *Config) {
	for _, n := range l.root.child("tools").children {
		tool := c.Tools[n.key]
		l.checkToolID(n)
		l.checkPin(n, tool.Risk, tool.Approval)
		switch {
		case tool.HTTP != nil:
			l.checkHTTPTool(n, tool)
		case tool.MCP != nil:
			l.checkMCPTool(n, tool)
		}
		tool.Variables = l.variablesOf(n.child("url"), n.child("headers"), n.child("body"), n.child("args"), n.child("env"))
		c.Tools[n.key] = tool
	}
}

func (l *loader) checkToolID(n *node) {
	switch prefix := n.key + "_"; {
	case !formats["id"].valid(n.key): // reported already
	case !toolID.MatchString(n.key) || len(n.key) > 64:
		l.reject(n.name(), quote(n.key)+" is not a valid tool name", "start with a letter, and use at most 64 of a-z, A-Z, 0-9 and -, with single _ between them")
	case strings.HasPrefix(prefix, "transfer_to_"), strings.HasPrefix(prefix, "delegate_to_"):
		l.reject(n.name(), "names that start with transfer_to_ or delegate_to_ are for teammates", "rename this tool")
	case slices.Contains(builtInTools, n.key):
		l.reject(n.name(), quote(n.key)+" is the name of a built-in tool", "rename this tool")
	}
}

func (l *loader) checkPin(n *node, risk, approval string) {
	if risk == "critical" && approval == "never" {
		l.reject(n.child("approval"), "a critical tool always needs approval", "remove this key, or lower the risk")
	}
}

func (l *loader) checkHTTPTool(n *node, tool Tool) {
	l.checkEndpoint(n, tool)
	if body := n.child("body"); tool.HTTP.Method == http.MethodGet && len(tool.HTTP.Body) > 0 {
		l.reject(body, "a GET has no body", "set the method, or remove this key")
	}
	parameters, err := schema.Compile(tool.HTTP.Parameters)
	if err != nil {
		l.reject(n.child("parameters"), "parameters is not a usable JSON schema", err.Error())
		return
	}
	if !n.child("parameters").broken {
		l.checkPlaceholders(parameters.Names, n.child("url"), n.child("headers"), n.child("body"))
	}
	for _, member := range leaves(n.child("body").children...) {
		if member.text == "" && !member.quoted && (placeholder.IsIdentity(member.key) || slices.Contains(parameters.Names, member.key)) {
			l.reject(member.name(), "YAML reads a bare {"+member.key+"} as a key with no value", "put the placeholder in quotes")
		}
	}
}

func (l *loader) checkEndpoint(n *node, tool Tool) {
	address, _ := placeholder.Fill(string(tool.URL), func(string) (string, error) { return "{}", nil })
	switch u := parseURL(address, "http", "https"); {
	case address == "":
		l.reject(n.child("url"), quote(n.key)+" has no url", "give the address to call")
	case u == nil || u.User != nil || strings.Contains(address, "#"):
		l.reject(n.child("url"), "this is not a tool's URL", "write http:// or https:// and a host with no placeholder in it, and no password or #")
	case queryName.MatchString(u.RawQuery):
		l.reject(n.child("url"), "a placeholder is in the name of a query parameter", "write name={placeholder}")
	}
	for _, header := range n.child("headers").children {
		switch {
		case !headerName.MatchString(header.key):
			l.reject(header.name(), "this is not the name of a header", "use letters, digits and -")
		case slices.Contains([]string{"host", "content-length", "idempotency-key"}, strings.ToLower(header.key)):
			l.reject(header.name(), "the gateway sets the header "+header.key, "remove it")
		case strings.ContainsAny(string(tool.Headers[header.key]), "\r\n"):
			l.reject(header, "this header holds a line break", "write it on one line")
		}
	}
}

func (l *loader) checkMCPTool(n *node, tool Tool) {
	server := tool.MCP
	server.Dir = l.absolute(server.Dir)
	var misplaced []string
	switch {
	case server.Command != "":
		misplaced = []string{"url", "headers"}
	case tool.URL != "":
		misplaced = []string{"args", "env", "dir"}
		l.checkEndpoint(n, tool)
	case !n.child("url").broken:
		l.reject(n.child("command"), quote(n.key)+" has no command or url", "give the program to start, or the server's address")
	}
	for _, key := range misplaced {
		if setting, has := n.byKey[key]; has {
			l.reject(setting, key+" does not apply to this server", "use command with args, env and dir, or else url with headers")
		}
	}
	for _, shared := range leaves(n.child("url"), n.child("headers"), n.child("args"), n.child("env")) {
		if slices.ContainsFunc(placeholder.Names(shared.text), placeholder.IsIdentity) {
			l.reject(shared, "all customers share the connection to an MCP server", "give the identity to a tool with bind")
		}
	}
	for _, chosen := range n.child("tools").children {
		choice := server.Tools[chosen.key]
		choice.Risk = cmp.Or(choice.Risk, tool.Risk)
		l.checkPin(chosen, choice.Risk, choice.Approval)
		choice.Approval = cmp.Or(choice.Approval, tool.Approval)
		server.Tools[chosen.key] = choice
		l.checkPlaceholders(nil, chosen.child("bind"))
	}
}

// checkPlaceholders makes sure that each one under the nodes is an argument or an identity.
func (l *loader) checkPlaceholders(arguments []string, nodes ...*node) {
	known := slices.Concat(arguments, identities)
	for _, n := range leaves(nodes...) {
		text, _ := l.expand(n)
		for _, name := range placeholder.Names(text) {
			if placeholder.IsIdentity(name) || slices.Contains(arguments, name) {
				continue
			}
			what := "unknown placeholder"
			if strings.Contains(n.text, "{"+name+"}") { // else it is a piece of a variable, and may be secret
				what += " {" + name + "}"
			}
			fix, _ := suggest(name, known)
			l.add(n.at, "%s; %s", what, fix)
		}
	}
}

func (l *loader) variablesOf(nodes ...*node) map[string]secrets.Secret {
	variables := map[string]secrets.Secret{}
	for _, n := range leaves(nodes...) {
		for _, match := range reference.FindAllStringSubmatch(n.text, -1) {
			if value, _ := l.env(match[1]); match[1] != "" && value != "" {
				variables[match[1]] = secrets.Secret(value)
			}
		}
	}
	return variables
}

// leaves lists the single values at or under the nodes.
func leaves(nodes ...*node) (found []*node) {
	for _, n := range nodes {
		if n.shape == single {
			found = append(found, n)
		}
		found = append(found, leaves(n.children...)...)
	}
	return found
}
