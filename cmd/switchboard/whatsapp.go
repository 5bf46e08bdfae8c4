//go:build !nowhatsapp

package main

import (
	"context"
	"log/slog"

	"switchboard/channels"
	"switchboard/channels/whatsapp"
	"switchboard/configs"
)

// This file alone imports the linked-device channel, which brings in code under the GPL-3.0.

func newWhatsApp(name string, spec configs.WhatsApp, dataDir string, log *slog.Logger) (channels.Channel, error) {
	return whatsapp.New(whatsapp.Options{Name: name, DataDir: dataDir, Database: spec.Database, MaxAge: spec.MaxAge, Groups: spec.Groups, Log: log}), nil
}

// backUpWhatsApp copies a channel's device file, if it has one, to a new file.
func backUpWhatsApp(ctx context.Context, name, dataDir, to string) (found bool, err error) {
	return whatsapp.Backup(ctx, dataDir, name, to)
}

// whatsAppDevicePath is where a restored copy goes.
func whatsAppDevicePath(name, dataDir string) (string, error) {
	return whatsapp.DevicePath(dataDir, name), nil
}
