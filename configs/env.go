package configs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// Env looks up a variable, as os.LookupEnv does.
type Env func(name string) (string, bool)

// Environment is the process's variables, over those of the .env file beside the configuration file if there is one.
func Environment(configPath string) (Env, error) {
	path := filepath.Join(filepath.Dir(configPath), ".env")
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the variables: %w", err)
	}
	saved, ok := parseDotenv(text)
	if !ok {
		line := 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
			_, ok := parseDotenv(line)
			return !ok
		})
		return nil, fmt.Errorf("%s:%d: this line sets no variable; write NAME=value, and close any quote", path, line)
	}
	return func(name string) (string, bool) {
		if value, ok := os.LookupEnv(name); ok {
			return value, true
		}
		value, ok := saved[name]
		return value, ok
	}, nil
}

// parseDotenv drops the library's error, which quotes the file.
func parseDotenv(text string) (map[string]string, bool) {
	variables, err := godotenv.Unmarshal(text + "\n")
	return variables, err == nil
}

// reference matches the escape $${, a whole ${NAME} or ${NAME:-default}, or else a stray ${.
var reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?\})?`)

// expand is the text of a single value with its variables filled in. What a variable holds is not expanded again.
func (l *loader) expand(n *node) (text string, ok bool) {
	if n.literal {
		return n.text, true
	}
	ok = true
	text = reference.ReplaceAllStringFunc(n.text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		parts := reference.FindStringSubmatch(match)
		name := parts[1]
		fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
		if name == "" {
			ok = false
			l.add(n.at, "a ${ starts no variable; write ${NAME} or ${NAME:-default}, or $${ for the characters themselves")
			return ""
		}
		value, set := l.env(name)
		switch {
		case value == "" && hasFallback:
			return fallback
		case !set:
			ok = false
			l.add(n.at, "the variable %s is not set; set it in the environment, or in a .env file beside this one", name)
		}
		n.variable = name
		return value
	})
	n.broken = n.broken || !ok
	return text, ok
}
