package httptool

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
)

// Reach connects to the tool's host, or to the proxy that leads there, and sends no request.
func (t *Tool) Reach(ctx context.Context) error {
	if err := connect(ctx, t.template.origin); err != nil {
		return fmt.Errorf("the server could not be reached: %w", t.scrubber.Error(err))
	}
	return nil
}

func connect(ctx context.Context, origin string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin, nil)
	if err != nil {
		return err
	}
	proxy, err := http.ProxyFromEnvironment(request)
	if err != nil {
		return err
	}
	first, dial := cmp.Or(proxy, request.URL), new(net.Dialer).DialContext
	if first.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	connection, err := dial(ctx, "tcp", net.JoinHostPort(first.Hostname(), cmp.Or(first.Port(), first.Scheme)))
	if err != nil {
		return err
	}
	_ = connection.Close() // it was reached, however it ends
	return nil
}
