package main

import (
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"switchboard/agents/tools/httptool"
	"switchboard/configs"
	"switchboard/configs/examples/shopapi"
	"switchboard/secrets"
)

// sampleTool is an HTTP tool together with the example shop's API that it calls.
type sampleTool struct {
	*httptool.Tool
	backend *http.Server
}

func callsSample(url secrets.Secret) bool { return strings.HasPrefix(string(url), shopapi.URL+"/") }

func openSampleTool(options httptool.Options) (toolbox, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	options.URL = secrets.Secret(strings.Replace(string(options.URL), shopapi.URL, localURL(listener.Addr().String()), 1))
	tool, err := httptool.New(options)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	backend := &http.Server{Handler: shopapi.Handler(), ReadHeaderTimeout: time.Minute}
	go backend.Serve(listener) //nolint:errcheck // it ends with Close
	return sampleTool{tool, backend}, nil
}

func (t sampleTool) Close() error { return errors.Join(t.Tool.Close(), t.backend.Close()) }

// sampleWarnings names the tools that would give a real customer made-up data.
func sampleWarnings(config *configs.Config) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(config.Tools)) {
		if callsSample(config.Tools[name].URL) {
			warnings = append(warnings, "tool "+name+" calls the built-in sample shop, whose data is made up: point its url at your own system, or remove it")
		}
	}
	return warnings
}
