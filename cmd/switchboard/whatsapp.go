//go:build !nowhatsapp

package main

import (
	"log/slog"

	"switchboard/channels"
	"switchboard/channels/whatsapp"
	"switchboard/configs"
)

// This file alone imports the linked-device channel, which brings in code under the GPL-3.0.

func newWhatsApp(name string, spec configs.WhatsApp, dataDir string, log *slog.Logger) (channels.Channel, error) {
	return whatsapp.New(whatsapp.Options{Name: name, DataDir: dataDir, Database: spec.Database, MaxAge: spec.MaxAge, Groups: spec.Groups, Log: log}), nil
}
