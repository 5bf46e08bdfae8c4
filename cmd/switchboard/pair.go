package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/skip2/go-qrcode"

	"switchboard/channels"
	"switchboard/configs"
)

type pairCommand struct {
	gatewayFlags
	Channel string `arg:"" optional:"" help:"The channel of type whatsapp, if there are several."`
	Phone   string `placeholder:"NUMBER" help:"Get a code to type on this phone, in place of a QR code."`
}

func (c pairCommand) Run(ctx context.Context, std stdio) error {
	config, err := load(c.configFlag, configs.Load)
	if err != nil {
		return err
	}
	maps.DeleteFunc(config.Channels, func(_ string, channel configs.Channel) bool { return channel.WhatsApp == nil })
	names := slices.Sorted(maps.Keys(config.Channels))
	if c.Channel == "" && len(names) == 1 {
		c.Channel = names[0]
	}
	if len(names) == 0 {
		return fmt.Errorf("%s has no channel of type whatsapp: docs/whatsapp.md shows how to add one", c.Config)
	} else if !slices.Contains(names, c.Channel) {
		return fmt.Errorf("name one of the channels of type whatsapp: %s", strings.Join(names, ", "))
	}
	show := func(code channels.PairCode) { showCode(std, code) }
	var linked string
	if c.URL != "" || listening(ctx, config.Listen) {
		linked, err = c.throughGateway(ctx, show)
	} else {
		linked, err = c.alone(ctx, std, config, show)
	}
	if err == nil {
		fmt.Fprintf(std.out, "Linked %s to the channel %s.\n", linked, c.Channel)
	}
	return err
}

func listening(ctx context.Context, listen string) bool {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(localURL(listen), "http://"))
	return err == nil && connection.Close() == nil
}

func (c pairCommand) throughGateway(ctx context.Context, show func(channels.PairCode)) (string, error) {
	client, err := c.client(ctx)
	if err != nil {
		return "", err
	}
	return client.Pair(ctx, c.Channel, c.Phone, show)
}

// alone runs a gateway with this one channel for as long as pairing takes, so that a message that arrives meanwhile is kept.
func (c pairCommand) alone(ctx context.Context, std stdio, config *configs.Config, show func(channels.PairCode)) (linked string, err error) {
	config.Listen, config.Channels, config.Schedules = "127.0.0.1:0", map[string]configs.Channel{c.Channel: config.Channels[c.Channel]}, nil
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	paired := make(chan error, 1)
	served := serve(ctx, config, func() (*configs.Config, error) { return config, nil }, newLog(configs.Log{Level: "error"}, std.err), func(g *gateway) {
		go func() {
			defer stop()
			var err error
			linked, err = g.router.Pair(ctx, c.Channel, c.Phone, show)
			paired <- err
		}()
	})
	if served != nil {
		return "", served
	}
	err = <-paired
	return linked, err
}

func showCode(std stdio, code channels.PairCode) {
	if code.Code != "" {
		fmt.Fprintf(std.out, "In WhatsApp, open Linked devices > Link a device > Link with phone number, and type %s\n", code.Code)
		return
	}
	drawn, err := qrcode.New(code.QR, qrcode.Low)
	if err != nil {
		fmt.Fprintln(std.err, "The QR code could not be drawn, so use --phone:", err)
		return
	}
	fmt.Fprintf(std.out, "%s\nIn WhatsApp, open Linked devices > Link a device, and scan this.\n\n", drawn.ToSmallString(false))
}
