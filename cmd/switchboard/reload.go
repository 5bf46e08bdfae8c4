package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"switchboard/configs"
	"switchboard/teams"
	"switchboard/web/api"
)

type reloadCommand struct{ gatewayFlags }

func (c reloadCommand) Run(ctx context.Context, std stdio) error {
	client, err := c.client(ctx)
	if err != nil {
		return err
	}
	reloaded, err := client.Reload(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(std.out, "The gateway has read its file again.")
	for _, key := range reloaded.NeedRestart {
		fmt.Fprintf(std.out, "  %s has changed too, and that takes a restart.\n", key)
	}
	return nil
}

// liveFile is the configuration file as a gateway last read it.
type liveFile struct {
	read    func() (*configs.Config, error)
	catalog *teams.Catalog
	current atomic.Pointer[parts]

	mu      sync.Mutex // held during a reload
	first   *configs.Config
	retired []retired
}

// retired is parts that turns under way may still use.
type retired struct {
	*parts
	until time.Time
}

func newLiveFile(p *parts, read func() (*configs.Config, error)) *liveFile {
	f := &liveFile{read: read, first: p.config}
	f.use(p)
	return f
}

func (f *liveFile) parts() *parts { return f.current.Load() }

func (f *liveFile) knowledge() map[string]api.KnowledgeIndex {
	p, sets := f.parts(), map[string]api.KnowledgeIndex{}
	for name, index := range p.knowledge {
		sets[name] = api.KnowledgeIndex{Index: index, Project: p.config.Knowledge[name].Project}
	}
	return sets
}

func (f *liveFile) use(p *parts) {
	p.follow()
	f.current.Store(p)
}

// reload takes the file's agents, teams, providers, knowledge, tools and schedules. If it fails, all runs on as it was.
func (f *liveFile) reload(ctx context.Context) (api.Reloaded, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.parts()
	config, err := f.read()
	if err != nil {
		return api.Reloaded{}, err
	}
	p, err := openParts(ctx, config, old.client, old.log)
	if err != nil {
		return api.Reloaded{}, err
	}
	p.handoffs = old.handoffs
	longest := time.Duration(0)
	for _, team := range f.catalog.Teams(teams.Actor{}) {
		longest = max(longest, team.Limits.Timeout)
	}
	if err := f.catalog.Reload(ctx, config, p); err != nil {
		return api.Reloaded{}, errors.Join(err, p.Close())
	}
	f.use(p)
	f.retired = append(f.retired, retired{old, time.Now().Add(longest + 10*time.Minute)})
	reloaded := api.Reloaded{NeedRestart: needRestart(f.first, config)}
	p.log.Info("the configuration was read again", "need_restart", reloaded.NeedRestart)
	return reloaded, nil
}

// needRestart lists the keys that have changed, and that a running gateway does not take.
func needRestart(running, file *configs.Config) []string {
	for name, channel := range file.Channels {
		if was := running.Channels[name].Web; channel.Web != nil && channel.Web.Token == "" && was != nil {
			channel.Web.Token = was.Token // one that the gateway made
		}
	}
	keys := []string{}
	for key, same := range map[string]bool{
		"listen": running.Listen == file.Listen, "data_dir": running.DataDir == file.DataDir, "redis": running.Redis == file.Redis,
		"log": running.Log == file.Log, "public_url": running.PublicURL == file.PublicURL, "tracing": running.Tracing == file.Tracing,
		"retention": running.Retention == file.Retention, "max_sessions": running.MaxSessions == file.MaxSessions,
		"max_connections": running.MaxConnections == file.MaxConnections, "api_rate": running.APIRate == file.APIRate,
		"trusted_proxies": slices.Equal(running.TrustedProxies, file.TrustedProxies),
		"channels":        reflect.DeepEqual(running.Channels, file.Channels), "webhooks": reflect.DeepEqual(running.Webhooks, file.Webhooks),
	} {
		if !same {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// run reloads on SIGHUP, and closes retired parts, until ctx ends.
func (f *liveFile) run(ctx context.Context) {
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	defer signal.Stop(hangUp)
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-hangUp:
			_, err = f.reload(ctx)
		case now := <-time.After(time.Minute):
			err = f.closeRetired(func(r retired) bool { return now.After(r.until) })
		}
		if err != nil {
			f.parts().log.Error("reloading the configuration failed", "error", err)
		}
	}
}

func (f *liveFile) closeRetired(due func(retired) bool) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.retired = slices.DeleteFunc(f.retired, func(r retired) bool {
		if due(r) {
			err = errors.Join(err, r.Close())
		}
		return due(r)
	})
	return err
}

func (f *liveFile) Close() error {
	return errors.Join(f.closeRetired(func(retired) bool { return true }), f.parts().Close())
}
