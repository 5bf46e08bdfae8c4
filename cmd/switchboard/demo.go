package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"switchboard/configs"
	"switchboard/configs/examples/shopapi"
)

const demoAddress = "127.0.0.1:8080"

type demoCommand struct {
	Listen string `placeholder:"ADDRESS" help:"Where to listen (default: 127.0.0.1:8080, or any free port if that is taken)."`
}

func (c demoCommand) Run(ctx context.Context, std stdio) (err error) {
	example, err := os.MkdirTemp("", "switchboard-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(example)) }()
	config, err := loadDemo(example)
	if err != nil {
		return err
	}
	config.Listen = cmp.Or(c.Listen, freeAddress())
	log := warnings(std)
	onTelegram := joinTelegram(ctx, config, log)

	return serve(ctx, config, func() (*configs.Config, error) { return config, nil }, log, func(s *gateway) {
		model := string(config.Agents["sales"].Model)
		if notice := s.file.parts().notice(); notice != "" {
			model = notice + "\n            Set OPENAI_API_KEY for a real one."
		}
		fmt.Fprintf(std.out, `Switchboard is running a bike shop's team: Sales, Workshop and Admin.

  Chat      %s
  Console   %s/console#token=%s
  Telegram  %s
  Model     %s

Try "I need a bike for the city", then "Can you send me this month's invoice?". Ctrl-C stops it.
`, s.chats["site"], s.url, url.QueryEscape(string(s.adminToken)), onTelegram, model)
	})
}

// demoHost keeps the demo's sessions between runs, and away from any real gateway's.
func demoHost() (configs.Host, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return configs.Host{}, fmt.Errorf("finding a folder for the demo's data: %w", err)
	}
	return configs.Host{Listen: demoAddress, DataDir: filepath.Join(cache, "switchboard", "demo")}, nil
}

// loadDemo unpacks the example into dir, and loads it with whatever credentials the environment has.
func loadDemo(dir string) (*configs.Config, error) {
	if err := os.CopyFS(dir, configs.Example()); err != nil {
		return nil, err
	}
	host, err := demoHost()
	if err != nil {
		return nil, err
	}
	keyless := os.Getenv("OPENAI_API_KEY") == ""
	env := func(name string) (string, bool) {
		switch {
		case name == "SWITCHBOARD_DATA_DIR":
			return host.DataDir, true
		case name == "SHOP_API_URL":
			return shopapi.URL, true
		case name == "REDIS_URL", name == "OPENAI_API_KEY" && keyless:
			return "", true
		case name == "SWITCHBOARD_MODEL" && keyless:
			return string(configs.Offline), true
		}
		return os.LookupEnv(name)
	}
	channels := []string{"site"}
	if os.Getenv("TELEGRAM_BOT_TOKEN") != "" {
		channels = append(channels, "telegram")
	}
	return configs.LoadOnly(filepath.Join(dir, defaultConfig), env, channels...)
}

func freeAddress() string {
	if listener, err := net.Listen("tcp", demoAddress); err != nil || listener.Close() != nil {
		return "127.0.0.1:0"
	}
	return demoAddress
}

// joinTelegram takes Telegram out of the demo unless the bot is known to be free, and says which it is.
func joinTelegram(ctx context.Context, config *configs.Config, log *slog.Logger) string {
	if _, wanted := config.Channels["telegram"]; !wanted {
		return "off. Set TELEGRAM_BOT_TOKEN to put the team there too."
	}
	bot := (&platforms{config: config, log: log}).telegram("telegram")
	name, err := bot.Check(ctx)
	var webhook string
	if err == nil {
		webhook, err = bot.Webhook(ctx)
	}
	if err == nil && webhook == "" {
		return name
	}
	delete(config.Channels, "telegram")
	if err != nil {
		return "off: " + err.Error()
	}
	return "off: " + name + " already has a webhook, which the demo leaves alone."
}
