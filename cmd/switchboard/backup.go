package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"switchboard/backup"
	"switchboard/configs"
)

// devicesFolder is where, in data_dir, WhatsApp channels keep their devices.
const devicesFolder = "whatsapp"

type backupCommand struct {
	configFlag
	File string `arg:"" help:"The archive to write, or - for standard output."`
}

func (c backupCommand) Run(ctx context.Context, std stdio) (err error) {
	host, err := load(c.configFlag, configs.LoadHost)
	if err != nil {
		return err
	}
	store, err := openReader(ctx, host, warnings(std))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if c.File == "-" {
		return backup.Write(ctx, std.out, store, host.DataDir, devicesFolder)
	}
	// It holds every conversation, and the keys of WhatsApp devices.
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("backup overwrites nothing, and needs a folder that exists: %w", err)
	}
	if err := errors.Join(backup.Write(ctx, file, store, host.DataDir, devicesFolder), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(c.File))
	}
	fmt.Fprintf(std.out, "Wrote %s. Keep %s and the knowledge files with it.\n", c.File, c.Config)
	return nil
}

type restoreCommand struct {
	configFlag
	File string `arg:"" help:"The archive to read, or - for standard input."`
}

func (c restoreCommand) Run(ctx context.Context, std stdio) (err error) {
	host, err := load(c.configFlag, configs.LoadHost)
	if err != nil {
		return err
	}
	archive := std.in
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it is only read
		archive = file
	}
	store, err := openToRestore(ctx, host, warnings(std))
	if err != nil {
		return err
	}
	if err := errors.Join(backup.Restore(ctx, archive, store, host.DataDir), store.Close()); err != nil {
		return err
	}
	fmt.Fprintln(std.out, "Restored. `switchboard serve` goes on from there.")
	return nil
}
