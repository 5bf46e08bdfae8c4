//go:build nowhatsapp

package main

import (
	"context"
	"fmt"
	"log/slog"

	"switchboard/channels"
	"switchboard/configs"
)

func newWhatsApp(name string, _ configs.WhatsApp, _ string, _ *slog.Logger) (channels.Channel, error) {
	return nil, withoutWhatsApp(name)
}

func backUpWhatsApp(_ context.Context, name, _, _ string) (found bool, err error) {
	return false, withoutWhatsApp(name)
}

func whatsAppDevicePath(name, _ string) (string, error) { return "", withoutWhatsApp(name) }

func withoutWhatsApp(name string) error {
	return fmt.Errorf("channel %q has type whatsapp, which this build leaves out: build without the nowhatsapp tag, or use type whatsapp_cloud", name)
}
