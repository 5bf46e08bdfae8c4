package redis

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"switchboard/secrets"
)

var parameters = []string{"addr", "master_name", "sentinel_username", "sentinel_password", "ca_file", "cert_file", "key_file", "poll"}

// parseAddress reads the redis setting. Its errors quote none of it, since any part may be a stray piece of a password.
func parseAddress(address secrets.Secret) (_ *goredis.UniversalOptions, poll time.Duration, _ error) {
	malformed := errors.New("it is not a URL such as redis://:password@host:6379/0")
	u, err := url.Parse(string(address))
	if err != nil || u.Host == "" {
		return nil, 0, malformed
	}
	query, badQuery := url.ParseQuery(u.RawQuery)
	u.RawQuery = ""
	first, err := goredis.ParseURL(u.String())
	if err != nil || badQuery != nil {
		return nil, 0, malformed
	}
	for name := range maps.Keys(query) {
		if !slices.Contains(parameters, name) {
			return nil, 0, fmt.Errorf("it has an unknown parameter; the known ones are %s", strings.Join(parameters, ", "))
		}
	}
	for _, further := range query["addr"] {
		if _, _, err := net.SplitHostPort(further); err != nil {
			return nil, 0, errors.New("each addr must be host:port")
		}
	}
	if query.Has("poll") {
		if poll, err = time.ParseDuration(query.Get("poll")); err != nil || poll <= 0 {
			return nil, 0, errors.New("poll must be a time such as 250ms")
		}
	}
	options := &goredis.UniversalOptions{
		Addrs: append([]string{first.Addr}, query["addr"]...), DB: first.DB, Username: first.Username, Password: first.Password,
		MasterName: query.Get("master_name"), SentinelUsername: query.Get("sentinel_username"), SentinelPassword: query.Get("sentinel_password"),
		ContextTimeoutEnabled:    true,
		DialerRetries:            1, // a command is retried anyway, and may then go to a new primary
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	switch {
	case first.TLSConfig != nil:
		options.TLSConfig, err = tlsConfig(query)
	case query.Has("ca_file") || query.Has("cert_file") || query.Has("key_file"):
		err = errors.New("it names certificates, so it must start with rediss://")
	}
	return options, poll, err
}

// tlsConfig names no server, so that each is checked against the name under which it is dialled.
func tlsConfig(query url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if query.Has("ca_file") {
		authorities, err := os.ReadFile(query.Get("ca_file"))
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("ca_file holds no PEM certificate")
		}
	}
	if query.Has("cert_file") || query.Has("key_file") {
		own, err := tls.LoadX509KeyPair(query.Get("cert_file"), query.Get("key_file"))
		if err != nil {
			return nil, fmt.Errorf("cert_file and key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}
