//go:build nowhatsapp

package main

import (
	"fmt"
	"log/slog"

	"switchboard/channels"
	"switchboard/configs"
)

func newWhatsApp(name string, _ configs.WhatsApp, _ string, _ *slog.Logger) (channels.Channel, error) {
	return nil, fmt.Errorf("channel %q has type whatsapp, which this build leaves out: build without the nowhatsapp tag, or use type whatsapp_cloud", name)
}
