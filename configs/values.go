package configs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var yeses = []string{"true", "yes", "on"}

// decodeSingle stores a text, a switch, a number or a duration, or a pointer to one if there is a value.
func (l *loader) decodeSingle(n *node, target reflect.Value, tag reflect.StructTag) (given bool) {
	written, ok := l.expand(n)
	given = strings.TrimSpace(written) != ""
	text := written
	if !given {
		text = tag.Get("default")
	}
	if !ok || text == "" {
		return given
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		target.SetInt(int64(durations.decode(l.report, n, text, tag)))
	case target.Kind() == reflect.Bool:
		word := strings.ToLower(strings.TrimSpace(text))
		yes := slices.Contains(yeses, word)
		if target.SetBool(yes); !yes && !slices.Contains([]string{"false", "no", "off"}, word) {
			l.reject(n, n.key+" is neither true nor false", "write one of them")
		}
	case target.CanInt():
		target.SetInt(integers.decode(l.report, n, text, tag))
	case target.CanFloat():
		target.SetFloat(decimals.decode(l.report, n, text, tag))
	default:
		target.SetString(l.formatted(n, text, tag))
	}
	return given
}

// quantity is a kind of value that has a range.
type quantity[T cmp.Ordered] struct {
	name, fix string
	parse     func(string) (T, error)
}

var (
	durations = quantity[time.Duration]{
		"a duration", "write a number and a unit (ms, s, m or h), such as 30s or 24h", time.ParseDuration,
	}
	integers = quantity[int64]{"a whole number", "write only digits, such as 2000", func(text string) (int64, error) {
		number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		if errors.Is(err, strconv.ErrRange) {
			return math.MaxInt64, nil // for the range check to refuse
		}
		return number, err
	}}
	decimals = quantity[float64]{"a number", "write it with a point, such as 0.7", func(text string) (float64, error) {
		return strconv.ParseFloat(text, 64)
	}}
)

func (q quantity[T]) decode(r *report, n *node, text string, tag reflect.StructTag) T {
	value, err := q.parse(strings.TrimSpace(text))
	least, _ := q.parse(tag.Get("min"))
	most, _ := q.parse(tag.Get("max"))
	switch {
	case err != nil:
		r.reject(n, n.key+" is not "+q.name, q.fix)
	case cmp.Less(value, least) || cmp.Less(most, value):
		r.reject(n, n.key+" is out of range", fmt.Sprintf("use %s to %s", tag.Get("min"), tag.Get("max")))
	}
	return value
}

// formatted checks a text against the oneof and format tags, and returns it in its usual spelling.
func (l *loader) formatted(n *node, text string, tag reflect.StructTag) string {
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 && !slices.Contains(words, text) {
		l.unknown(n, n.key, text, words)
	}
	f, ok := formats[tag.Get("format")]
	if !ok {
		return text
	}
	if f.tidy != nil {
		text = f.tidy(text)
	}
	if !f.valid(text) || f.literal && text != n.text {
		l.reject(n, quote(n.key)+" is not "+f.name, f.fix)
	}
	return text
}

// format is a kind of text. Its errors never show the text, which may be a secret.
type format struct {
	name, fix string
	tidy      func(string) string // optional
	valid     func(string) bool
	literal   bool // it cannot come from a variable
}

var formats = map[string]format{
	"id": {
		name: "a valid ID", fix: "write one word with no spaces or slashes, and not only dots",
		valid: func(id string) bool { return oneWord.MatchString(id) && strings.Trim(id, ".") != "" },
	},
	"project": {
		name: "a project's name", fix: "write one word of at most 64 letters, digits, - and _, with no variable",
		valid: matches(`^[\pL\pN_-]{1,64}$`), literal: true,
	},
	"endpoint": {
		name: "a URL", fix: "write http:// or https://, a host and any path",
		tidy: strings.TrimSpace, valid: func(text string) bool { return parseURL(text, "http", "https") != nil },
	},
	"address": {
		name: "an address to listen on", fix: "write host:port, such as 127.0.0.1:8080, or 0.0.0.0:8080 for every interface",
		tidy: strings.TrimSpace, valid: isAddress,
	},
	"url": {
		name: "the URL of an API", fix: "write http:// or https://, a host and any path, with no password, ? or #",
		tidy:  func(text string) string { return strings.TrimRight(strings.TrimSpace(text), "/") },
		valid: isAPIURL,
	},
	"redis_url": {
		name: "a Redis URL", fix: "write redis://host:6379, or rediss:// for TLS, with any further hosts as ?addr=host:port, and percent-encode any symbols in a password",
		tidy: strings.TrimSpace, valid: func(text string) bool { return parseURL(text, "redis", "rediss") != nil },
	},
	"postgres_url": {
		name: "a PostgreSQL URL", fix: "write postgres://user:password@host:5432/database, and percent-encode any symbols in a password",
		tidy: strings.TrimSpace, valid: func(text string) bool { return parseURL(text, "postgres", "postgresql") != nil },
	},
	"model": {
		name: "a model", fix: "write provider/model, such as openai/gpt-4.1-mini, or offline",
		tidy: strings.TrimSpace, valid: matches(`^(` + string(Offline) + `|[^/]+/.+)$`),
	},
	"language": {
		name: "a language tag", fix: "write one such as en, es or pt-BR",
		tidy:  func(tag string) string { return strings.ToLower(strings.ReplaceAll(tag, "_", "-")) },
		valid: matches(`^[a-z]{2,3}(-[a-z0-9]{2,8})*$`),
	},
	"credential": {
		name: "a credential", fix: "copy it again, with no spaces, line breaks or curly quotes",
		tidy: strings.TrimSpace, valid: matches(`^[!-~]+$`),
	},
	"bot_token": {
		name: "a Telegram bot token", fix: "copy all of it from @BotFather: digits, a colon, then letters and digits",
		tidy: strings.TrimSpace, valid: matches(`^\d+:[\w-]+$`),
	},
	"network": {
		name: "an IP address or range", fix: "write one such as 10.0.0.7 or 172.16.0.0/12",
		tidy: func(text string) string {
			if ip, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
				return netip.PrefixFrom(ip, ip.BitLen()).String()
			}
			return strings.TrimSpace(text)
		},
		valid: func(text string) bool {
			_, err := netip.ParsePrefix(text)
			return err == nil
		},
	},
	"slug": {
		name: "fit for a web address", fix: "use only the letters a to z, digits, - and _",
		tidy: strings.TrimSpace, valid: matches(`^[\w-]+$`),
	},
}

var (
	oneWord  = regexp.MustCompile(`^[^\pZ\p{Cc}/\\]+$`)
	hostName = regexp.MustCompile(`^[\w.-]*$`)
)

func matches(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }) // Unicode classes take megabytes
	return func(text string) bool { return compiled().MatchString(text) }
}

func isAddress(text string) bool {
	host, port, err := net.SplitHostPort(text)
	return err == nil && isPort(port) && (hostName.MatchString(host) || net.ParseIP(host) != nil)
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// isAPIURL refuses a password, since the URL is logged, and a query, since paths are appended to it.
func isAPIURL(text string) bool {
	u := parseURL(text, "http", "https")
	return u != nil && u.User == nil && !strings.ContainsAny(text, "?# ")
}

// parseURL returns nil unless text has a host and one of the schemes.
func parseURL(text string, schemes ...string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" || !isPort(cmp.Or(u.Port(), "0")) {
		return nil
	}
	return u
}
