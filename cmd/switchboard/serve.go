package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"switchboard/configs"
	"switchboard/router"
	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/web"
)

type serveCommand struct{ configFlag }

func (c serveCommand) Run(ctx context.Context, std stdio) error {
	config, err := load(c.configFlag, configs.Load)
	if err != nil {
		return err
	}
	if len(config.Channels) == 0 {
		return fmt.Errorf("%s has no channels, so no customer could write: add one, or try the team with `switchboard chat`", c.Config)
	}
	log := newLog(config.Log, std.err)
	return serve(ctx, config, log, func(s site) {
		for _, name := range slices.Sorted(maps.Keys(s.chats)) {
			log.Info("web chat", "channel", name, "url", s.chats[name])
		}
		if config.AdminToken == "" {
			log.Info("SWITCHBOARD_ADMIN_TOKEN is not set, so the gateway keeps a token of its own: `switchboard token` prints it")
		}
		if s.notice != "" {
			log.Warn(s.notice)
		}
		log.Info("ready", "console", s.url+"/console", "version", version())
	})
}

// site is where a gateway that has started can be found.
type site struct {
	url        string
	chats      map[string]string // addresses by channel
	adminToken secrets.Secret
	notice     string
}

// serve runs a gateway until ctx ends, and then stops it gracefully.
func serve(ctx context.Context, config *configs.Config, log *slog.Logger, announce func(site)) (err error) {
	p, err := assemble(ctx, config, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	store, err := openStore(ctx, config.Host, log)
	if err != nil {
		return err
	}
	p.opened = append(p.opened, store)
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w: set listen to a free address", err)
	}
	s := site{url: localURL(listener.Addr().String()), chats: map[string]string{}, notice: p.notice}
	routes, err := p.routes(ctx, store, &s)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	r := router.New(router.Options{Store: store, Routes: routes, Log: log})
	handler := web.Handler(web.Options{Router: r, AdminToken: s.adminToken, Notice: s.notice, Version: version(), Log: log})
	announce(s)
	return run(ctx, r, listener, handler, log)
}

// routes builds the channels, and fills in the site's addresses and token.
func (p *parts) routes(ctx context.Context, store sessions.Store, s *site) (routes []router.Route, err error) {
	if s.adminToken, err = givenOrKept(ctx, store, adminTokenSetting, p.config.AdminToken); err != nil {
		return nil, err
	}
	for name, spec := range p.config.Channels {
		if spec.Web != nil {
			if spec.Web.Token, err = givenOrKept(ctx, store, "web_token:"+name, spec.Web.Token); err != nil {
				return nil, err
			}
			s.chats[name] = s.url + "/c/" + spec.Web.Token
		}
		routes = append(routes, router.Route{Name: name, Channel: p.channel(name), Team: p.teams[spec.Team], Debounce: spec.Debounce})
	}
	return routes, nil
}

// givenOrKept is a configured token, or else a random one that the store keeps for all gateways.
func givenOrKept[T ~string](ctx context.Context, store sessions.Store, setting string, given T) (T, error) {
	if given != "" {
		return given, nil
	}
	kept, err := store.Remember(ctx, setting, rand.Text())
	return T(kept), err
}

// run keeps HTTP up until the router has stopped, so that the last replies still reach open web chats.
func run(ctx context.Context, r *router.Router, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	context.AfterFunc(ctx, func() { log.Info("stopping") })
	r.Run(ctx)

	endRequests()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // a browser may hold a connection that it never used
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving HTTP: %w", err)
	}
	log.Info("stopped")
	return nil
}

// localURL is how a program on this machine reaches a listen address.
func localURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
