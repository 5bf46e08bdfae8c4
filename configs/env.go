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

// maxFilledBytes is the most that variables may add to a file.
const maxFilledBytes = 8 << 20

// Env looks up a variable, as os.LookupEnv does.
type Env func(name string) (string, bool)

// Environment is the process's variables, over those of the .env file beside the configuration file if there is one.
func Environment(configPath string) (Env, error) {
	path := filepath.Join(filepath.Dir(configPath), ".env")
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the variables: %w", err)
	}
	if swells(text) {
		return nil, fmt.Errorf("%s: its variables repeat each other to more than 8 MiB; put a value that holds a $ in single quotes", path)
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

// dotenvName matches a variable where it is set, or where it is used.
var dotenvName = regexp.MustCompile(`(?m)^\s*(?:export\s+)?([\w.]+)\s*[=:]|\$[({]*(\w+)`)

// swells estimates what the library would fill in, since a few lines that each repeat the one before can fill all memory.
func swells(dotenv string) bool {
	sizes, current, from, filled := map[string]int{}, "", 0, 0
	for _, at := range dotenvName.FindAllStringSubmatchIndex(dotenv, -1) {
		sizes[current] += at[0] - from
		if from = at[1]; at[2] >= 0 {
			current = dotenv[at[2]:at[3]]
			continue
		}
		size := sizes[dotenv[at[4]:at[5]]]
		sizes[current] += size
		if filled += size; filled > maxFilledBytes {
			return true
		}
	}
	return false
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
		if l.filled += len(value); l.filled > maxFilledBytes {
			ok = false
			l.add(n.at, "variables add more than 8 MiB to the file; move long texts into knowledge files")
			return ""
		}
		n.variable = name
		return value
	})
	n.broken = n.broken || !ok
	return text, ok
}
