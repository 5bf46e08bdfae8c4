package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"switchboard/configs"
	"switchboard/secrets"
	"switchboard/sessions/sqlite"
	"switchboard/web/api"
)

const adminTokenSetting = "admin_token"

type tokenCommand struct{ configFlag }

func (c tokenCommand) Run(ctx context.Context, std stdio) error {
	host, err := c.findHost(ctx)
	if err == nil {
		fmt.Fprintln(std.out, string(host.AdminToken))
	}
	return err
}

// gatewayFlags are the flags of each command that calls a running gateway.
type gatewayFlags struct {
	configFlag
	URL string `name:"url" help:"The gateway's address (default: the configuration's listen)."`
}

func (f gatewayFlags) client(ctx context.Context) (api.Client, error) {
	host, err := f.findHost(ctx)
	return api.Client{BaseURL: cmp.Or(f.URL, localURL(host.Listen)), Token: host.AdminToken}, err
}

// findHost finds a gateway and its admin token. With no configuration in this folder, it is the demo's.
func (f configFlag) findHost(ctx context.Context) (host configs.Host, err error) {
	if f.Config == defaultConfig && f.missing() {
		host, err = demoHost()
		host.AdminToken = secrets.Secret(os.Getenv("SWITCHBOARD_ADMIN_TOKEN"))
	} else {
		host, err = load(f, configs.LoadHost)
	}
	if err == nil && host.AdminToken == "" {
		host.AdminToken, err = keptAdminToken(ctx, host)
	}
	return host, err
}

func keptAdminToken(ctx context.Context, host configs.Host) (secrets.Secret, error) {
	if host.Redis != "" {
		store, err := openStore(ctx, host, slog.New(slog.DiscardHandler))
		if err != nil {
			return "", err
		}
		token, err := givenOrKept(ctx, store, adminTokenSetting, host.AdminToken)
		return token, errors.Join(err, store.Close())
	}
	token, err := sqlite.Recall(host.DataDir, adminTokenSetting) // a running gateway has the store locked
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no gateway has made an admin token in %s: set SWITCHBOARD_ADMIN_TOKEN, or name the gateway's file with --config", host.DataDir)
	}
	return secrets.Secret(token), err
}
