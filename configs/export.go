package configs

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Export writes definitions as the agents and teams sections of a file. Only what came from a file expands when it is loaded.
func Export(definitions map[string]Definition) []byte { return export(nil, definitions) }

// Export writes the file again, without its comments, with other agents and teams. Variables stay as they were written.
func (c *Config) Export(definitions map[string]Definition) []byte {
	return export(slices.DeleteFunc(slices.Clone(c.source.root.children), func(n *node) bool {
		return n.key == string(AgentKind) || n.key == string(TeamKind)
	}), definitions)
}

func export(sections []*node, definitions map[string]Definition) []byte {
	for _, kind := range []Kind{AgentKind, TeamKind} {
		section := &node{key: string(kind), shape: mapping}
		for _, id := range slices.Sorted(maps.Keys(definitions)) {
			if d := definitions[id]; d.Kind == kind {
				section.children = append(section.children, d.tree(id, &report{}))
			}
		}
		sections = append(sections, section)
	}
	var out strings.Builder
	for _, section := range sections {
		out.WriteString(spell(section.key, false) + ":")
		section.write(&out, "")
	}
	return []byte(out.String())
}

var (
	bareText = matches(`^\pL[\pL\pN_./-]*( [\pL\pN_./-]+)*$`)
	// blockText is lines that a block keeps exactly: they start with no space, end with none, and hold only what can be printed.
	blockText = matches(`^(?:[\pL\pN]([\pL\pN\pP\pS ]*[\pL\pN\pP\pS])?\n\n?)*[\pL\pN][\pL\pN\pP\pS ]*[\pL\pN\pP\pS]\n$`)
	keyword   = matches(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
	number    = matches(`^-?\d+(\.\d+)?([eE][+-]?\d+)?$`)
)

// write adds a value after its key or its dash. The library's encoder would not keep a text and a number that read alike apart.
func (n *node) write(out *strings.Builder, indent string) {
	inner := indent + "  "
	text := n.text
	if n.literal {
		text = strings.ReplaceAll(text, "${", "$${")
	}
	switch {
	case n.shape == single && text == "" && !n.quoted:
		out.WriteString(" null\n")
	case n.shape == single && blockText(text) && !strings.ContainsRune(text, '\uFFFD'):
		out.WriteString(" |\n")
		for line := range strings.Lines(text) {
			out.WriteString(strings.TrimRight(inner+line, " \n") + "\n")
		}
	case n.shape == single:
		out.WriteString(" " + spell(text, !n.quoted) + "\n")
	case len(n.children) == 0:
		out.WriteString(map[shape]string{list: " []\n", mapping: " {}\n"}[n.shape])
	default:
		out.WriteString("\n")
		for _, child := range n.children {
			if n.shape == list {
				out.WriteString(inner + "-")
			} else {
				out.WriteString(inner + spell(child.key, false) + ":")
			}
			child.write(out, inner)
		}
	}
}

// spell quotes a text unless it reads back as it is. A bare one may read as a number or a switch.
func spell(text string, bare bool) string {
	if special := keyword(text) || number(text); special && bare || !special && bareText(text) {
		return text
	}
	return strings.ReplaceAll(strconv.Quote(text), "\uFFFD", `\uFFFD`)
}
