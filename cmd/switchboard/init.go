package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"switchboard/configs"
)

type initCommand struct {
	Dir string `arg:"" default:"." help:"The folder to write it in (default: this one)."`
}

func (c initCommand) Run(std stdio) error {
	example := configs.Example()
	// Look first, so that a refusal leaves nothing half written.
	err := fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(c.Dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is in the way, and init overwrites nothing: name another folder", path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := os.CopyFS(c.Dir, example); err != nil {
		return err
	}
	fmt.Fprintf(std.out, `Wrote %s, and the agents' files in %s.

Set OPENAI_API_KEY and TELEGRAM_BOT_TOKEN, in the environment or in %s. Then, in that folder:

  switchboard check --live   tries the key and the token
  switchboard chat           talks to the team here
  switchboard serve          puts it on Telegram and the web
`, filepath.Join(c.Dir, defaultConfig), filepath.Join(c.Dir, "knowledge"), filepath.Join(c.Dir, ".env"))
	return nil
}
