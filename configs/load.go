package configs

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// Load reads and checks a configuration file. If the file has problems, the error lists them in file order,
// one a line, as "file:line:column: what is wrong; the fix". It never holds a secret.
func Load(path string, env Env) (*Config, error) {
	l, err := open(path, env)
	if err != nil {
		return nil, err
	}
	return l.load()
}

// LoadOnly is Load with only the named channels, so it needs none of the others' credentials.
func LoadOnly(path string, env Env, channels ...string) (*Config, error) {
	l, err := open(path, env)
	if err != nil {
		return nil, err
	}
	section := l.root.child("channels")
	section.children = slices.DeleteFunc(section.children, func(n *node) bool { return !slices.Contains(channels, n.key) })
	return l.load()
}

func (l *loader) load() (*Config, error) {
	var config Config
	l.decodeStruct(l.root, reflect.ValueOf(&config).Elem())
	l.completeHost(&config.Host)
	l.check(&config)
	if err := l.err(); err != nil {
		return nil, err
	}
	l.complete(&config)
	config.source = source{l.root, l.env}
	return &config, nil
}

// LoadHost is Load for the keys of Host alone, so it needs none of the variables that the other keys name.
func LoadHost(path string, env Env) (Host, error) {
	l, err := open(path, env)
	if err != nil {
		return Host{}, err
	}
	var host Host
	l.checkKeys(l.root, settingsOf(reflect.ValueOf(&Config{}).Elem()))
	l.decodeSettings(l.root, settingsOf(reflect.ValueOf(&host).Elem()))
	l.completeHost(&host)
	if err := l.err(); err != nil {
		return Host{}, err
	}
	return host, nil
}

// loader is the state of one reading of a file.
type loader struct {
	*report
	root *node
	dir  string // the file's folder, absolute
	env  Env

	project string          // of the thing that is being checked
	sizes   map[string]size // of the teams measured so far
	filled  int             // bytes that variables have added
}

// open parses the file. It fails if there is no tree to go on with.
func open(path string, env Env) (*loader, error) {
	source, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("find the configuration's folder: %w", err)
	}
	r := &report{file: path}
	root := parse(source, r)
	if root == nil {
		return nil, r.err()
	}
	return &loader{report: r, root: root, dir: dir, env: env}, nil
}

// readText reads a file in UTF-8, or in UTF-16 with a byte order mark, and ends its lines with \n.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it is only read
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	raw, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw))
	if bad := strings.IndexAny(text, "\x00\uFFFD"); bad >= 0 {
		return "", fmt.Errorf("%s:%s: this is not UTF-8 text; save the file as UTF-8", path, endOf(text[:bad]))
	}
	if len(raw) > maxFileBytes {
		return "", fmt.Errorf("%s: the file is over 1 MiB; move long texts into knowledge files", path)
	}
	return text, nil
}
