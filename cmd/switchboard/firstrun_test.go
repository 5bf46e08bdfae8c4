package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/configs"
)

func TestTheDemoRunsWithNothingSetAndSaysThatItsModelIsNoLanguageModel(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.set("REDIS_URL", "redis://127.0.0.1:1") // somebody else's
	demo := s.start("demo", "--listen", "127.0.0.1:0")

	s.Contains(demo.output(), "not a language model")
	_, page := s.get(demo.await(`Chat +(\S+)`))
	s.Contains(page, "not a language model")
	s.Equal(demo.await(`#token=(\S+)`)+"\n", s.ok("token"))
	s.Equal("No customer has written yet.\n", demo.sessions())
	left, err := os.ReadDir(s.dir)
	s.NoError(err)
	s.Empty(left)
}

func TestTheDemoUsesTheKeyAndTheTokenThatItFinds(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	telegram, _ := s.use(byTopic)
	demo := s.start("demo", "--listen", "127.0.0.1:0")
	telegram.Say(chat, "My invoice, please")

	s.Equal("Admin here", telegram.Next(t, chat).Text)
	s.Contains(demo.output(), "@"+telegramtest.Username)
	s.NotContains(demo.output(), "not a language model")
}

func TestTheDemoLeavesABotWithAWebhookAlone(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	telegram, _ := s.use(byTopic)
	telegram.SetWebhook("https://shop.example/hook")
	demo := s.start("demo", "--listen", "127.0.0.1:0")
	demo.terminate()
	s.NoError(demo.cmd.Wait())

	s.Contains(demo.output(), "already has a webhook")
	s.Equal("https://shop.example/hook", telegram.Webhook())
	s.Zero(telegram.Calls("getUpdates"))
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.Contains(s.fails("serve"), "`switchboard init` writes one")
	s.NoError(os.WriteFile(filepath.Join(s.dir, defaultConfig), []byte("mine"), 0o600))

	s.Contains(s.fails("init"), "overwrites nothing")
	s.NoDirExists(filepath.Join(s.dir, "knowledge"))
	s.ok("init", "elsewhere")
	s.FileExists(filepath.Join(s.dir, "elsewhere", defaultConfig))
}

func TestCheckAndServeRefuseABadConfigurationAlike(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.ok("init")
	s.edit("members: [sales,", "members: [sails,")

	problems := s.fails("check")
	s.Regexp(`switchboard.yaml:\d+:\d+: .*OPENAI_API_KEY`, problems)
	s.Regexp(`switchboard.yaml:\d+:\d+: .*"sails".*"sales"`, problems)
	s.Equal(problems, s.fails("serve"))
}

func TestCheckLiveTriesEachTokenAndModel(t *testing.T) {
	onBothStores(t, func(s *shell) {
		_, model := s.use(openaitest.Always(openaitest.Say("Hello.")))
		s.Regexp(`(?s)team shop \(handoff\): sales, workshop, admin.*latest_invoice calls the built-in sample`, s.ok("check"))
		s.Empty(model.Requests())
		s.Contains(s.ok("check", "--live"), "ok      channel telegram: @"+telegramtest.Username)
		s.NotEmpty(model.Await(3).Tools)

		s.set("OPENAI_API_KEY", "sk-wrong-0123456789")
		s.set("TELEGRAM_BOT_TOKEN", "1:wrong")
		report := s.fails("check", "--live")
		s.Regexp(`FAILED  agent admin on openai/\S+: .*401`, report)
		s.Contains(report, "FAILED  channel telegram")
		s.NotContains(report, "wrong-0123")
	})
}

func TestChatShowsEachHandoffAndNeedsNoChannel(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.ok("init")
	s.NoError(os.WriteFile(filepath.Join(s.dir, ".env"), []byte("OPENAI_API_KEY=\nSWITCHBOARD_MODEL=offline\n"), 0o600))
	chat := s.command("chat")
	chat.Stdin = strings.NewReader("I need a bike for the city\n\nCan you send me this month's invoice?\n/reset\nand last month's?")

	out, err := chat.CombinedOutput()

	s.NoError(err, "%s", out)
	s.Regexp(`(?s)not a language model.*Sales: .*\(sales hands off to admin.*Admin: .*\[file: sample-invoice.*gateway: Done.*Sales: `, string(out))
	s.Contains(s.fails("chat", "nobody"), "name one of the teams in switchboard.yaml: shop")
}

func TestEachTemplateRunsAsInitWritesIt(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.Contains(s.fails("init", "--template", "debates"), "debate  ")
	s.set("OPENAI_API_KEY", "")
	s.set("SWITCHBOARD_MODEL", "offline")
	for _, template := range configs.Templates()[1:] {
		s.ok("init", template.Name, "--template", template.Name)
		chat := s.command("chat", "--config", filepath.Join(template.Name, defaultConfig))
		chat.Stdin = strings.NewReader("Hello")
		out, err := chat.CombinedOutput()
		s.NoError(err, "%s", out)
		s.Regexp(`\n(> )?[\w ]+: \S`, string(out), template.Name)
	}
}

func TestCheckNamesAKnowledgeFileThatCannotBeRead(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.use(byTopic)
	s.ok("init")
	s.NoError(os.WriteFile(filepath.Join(s.dir, "knowledge", "sales", "old.xlsx"), []byte("not a workbook"), 0o600))

	s.Regexp(`(?s)would not know.*old.xlsx: \S`, s.fails("check"))
}
