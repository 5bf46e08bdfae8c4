package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"switchboard/configs"
)

type initCommand struct {
	Dir      string `arg:"" default:"." help:"The folder to write it in (default: this one)."`
	Template string `default:"shop" placeholder:"NAME" help:"The example to start from: shop (the default), or a strategy's name."`
}

func (c initCommand) Run(std stdio) error {
	template, ok := configs.TemplateNamed(c.Template)
	if !ok {
		var known strings.Builder
		for _, t := range configs.Templates() {
			fmt.Fprintf(&known, "\n  %-13s %s", t.Name, t.Description)
		}
		return fmt.Errorf("there is no template %q. These are:%s", c.Template, &known)
	}
	example := template.Files()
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
	wrote, variables := filepath.Join(c.Dir, defaultConfig), "OPENAI_API_KEY"
	if template == configs.Templates()[0] {
		wrote, variables = wrote+", tests of its team in "+filepath.Join(c.Dir, defaultCases)+", and the agents' files in "+filepath.Join(c.Dir, "knowledge"), variables+" and TELEGRAM_BOT_TOKEN (or remove the channel telegram)"
	}
	fmt.Fprintf(std.out, `Wrote %s.

Set %s, in the environment or in %s. Then, in that folder:

  switchboard check --live   tries the credentials
  switchboard chat           talks to the team here
  switchboard serve          puts it on its channels
`, wrote, variables, filepath.Join(c.Dir, ".env"))
	return nil
}
