package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"switchboard/configs"
	"switchboard/documents"
	"switchboard/evals"
	"switchboard/router"
	"switchboard/schedules"
	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/teams"
	"switchboard/telemetry"
	"switchboard/web"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/console"
	"switchboard/webhooks"
)

// gateway is all that a running process is made of.
type gateway struct {
	config *configs.Config // as it was at the start
	log    *slog.Logger
	client *http.Client

	url        string
	chats      map[string]string // the web chats' addresses, by channel
	adminToken secrets.Secret

	store    sessions.Store
	listener net.Listener
	file     *liveFile
	router   *router.Router
	handler  http.Handler
	closers  []func() error
}

// serve runs a gateway until ctx ends, and then stops it gracefully. Read gives the configuration, at the start and on each reload.
func serve(ctx context.Context, config *configs.Config, read func() (*configs.Config, error), log *slog.Logger, announce func(*gateway)) (err error) {
	g := &gateway{config: config, log: log, client: newClient(), chats: map[string]string{}}
	defer func() {
		for _, closer := range slices.Backward(g.closers) {
			err = errors.Join(err, closer())
		}
	}()
	if err := g.open(ctx, read); err != nil {
		return err
	}
	if g.listener, err = net.Listen("tcp", config.Listen); err != nil {
		return fmt.Errorf("%w: set listen to a free address", err)
	}
	g.url = localURL(g.listener.Addr().String())
	if err := g.wire(ctx); err != nil {
		return errors.Join(err, g.listener.Close())
	}
	paceCollector() // only now, so that the garbage of starting does not stay
	announce(g)
	return g.run(ctx)
}

// open gets the store, and the teams in it.
func (g *gateway) open(ctx context.Context, read func() (*configs.Config, error)) (err error) {
	p, err := openParts(ctx, g.config, g.client, g.log)
	if err != nil {
		return err
	}
	g.file = newLiveFile(p, read)
	g.closers = append(g.closers, g.file.Close)
	if g.store, err = openStore(ctx, g.config.Host, g.log); err != nil {
		return err
	}
	g.closers = append(g.closers, g.store.Close)
	if g.adminToken, err = givenOrKept(ctx, g.store, adminTokenSetting, g.config.AdminToken); err != nil {
		return err
	}
	g.file.catalog, err = teams.Open(ctx, teams.Options{Store: g.store, Config: g.config, Parts: p, Log: g.log})
	return err
}

// wire makes the router and the HTTP handler.
func (g *gateway) wire(ctx context.Context) error {
	catalog, notice, public := g.file.catalog, g.file.parts().notice(), cmp.Or(g.config.PublicURL, g.url)
	options := router.Options{
		Store: g.store, Teams: catalog, Log: g.log, Workers: g.config.MaxSessions, Retention: g.config.Retention,
		Webhooks: map[string]router.Webhook{}, ReadDocument: documents.Text, Erasing: evals.Shelf{Store: g.store}.Erase,
		Link: func(id sessions.ID) string { return public + console.Path + "/sessions/" + string(id) },
	}
	var err error
	for name, spec := range g.config.Channels {
		if spec.Web != nil {
			if spec.Web.Token, err = givenOrKept(ctx, g.store, "web_token:"+name, spec.Web.Token); err != nil {
				return err
			}
			g.chats[name] = public + "/c/" + spec.Web.Token
		}
	}
	for name, spec := range g.config.Webhooks {
		if options.Webhooks[name], err = webhooks.New(spec.URL, spec.Secret, g.client.Transport); err != nil {
			return fmt.Errorf("webhook %s: %w", name, err)
		}
	}
	if options.Routes, err = (&platforms{config: g.config, log: g.log, teams: catalog, notice: notice}).routes(); err != nil {
		return err
	}
	metrics := telemetry.NewMetrics()
	if options.Observe, err = g.observer(ctx, metrics); err != nil {
		return err
	}
	g.router = router.New(options)

	site := web.Options{Notice: notice, Metrics: metrics.Handler(g.router), Service: &api.Service{
		Router: g.router, Catalog: catalog, Store: g.store, Guard: access.NewGuard(g.adminToken, access.Keys{Store: g.store}),
		Reload: g.file.reload, Knowledge: g.file.knowledge, Chats: g.chats, Version: version(), Log: g.log, Rate: g.config.APIRate,
	}}
	for _, network := range g.config.TrustedProxies {
		if network != "" {
			site.TrustedProxies = append(site.TrustedProxies, netip.MustParsePrefix(network)) // the loader has checked it
		}
	}
	g.handler = web.Handler(site)
	return nil
}

func (g *gateway) observer(ctx context.Context, metrics *telemetry.Metrics) (func(router.Report), error) {
	if g.config.Tracing.Endpoint == "" {
		return metrics.Observe, nil
	}
	traces, err := telemetry.NewTraces(ctx, g.config.Tracing.Endpoint, version(), g.log)
	if err != nil {
		return nil, fmt.Errorf("tracing: %w", err)
	}
	g.closers = append(g.closers, func() error {
		traces.Close()
		return nil
	})
	return func(r router.Report) {
		metrics.Observe(r)
		traces.Observe(r)
	}, nil
}

// run keeps HTTP up until the router has stopped, so that the last replies still reach open web chats.
func (g *gateway) run(ctx context.Context) error {
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	server := &http.Server{
		Handler: g.handler, ErrorLog: slog.NewLogLogger(g.log.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	var roles sync.WaitGroup
	roles.Go(func() {
		served <- server.Serve(netutil.LimitListener(g.listener, g.config.MaxConnections))
		stop()
	})
	roles.Go(func() { g.file.run(ctx) })
	roles.Go(func() { g.file.catalog.Run(ctx) })
	roles.Go(func() { g.file.parts().handoffs.Run(requests, weights{g.store}, g.log) }) // which saves after the last turn
	roles.Go(func() {
		schedules.Run(ctx, g.router, func() map[string]configs.Schedule { return g.file.parts().config.Schedules }, g.log)
	})
	context.AfterFunc(ctx, func() { g.log.Info("stopping") })
	g.router.Run(ctx)

	endRequests()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // a browser may hold a connection that it never used
	}
	roles.Wait()
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving HTTP: %w", err)
	}
	g.log.Info("stopped")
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
