package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"switchboard/agents/openai/openaitest"
	"switchboard/web/api"
)

func offlineShop(t *testing.T) *shell {
	t.Parallel()
	s := newShell(t)
	s.ok("init")
	s.set("OPENAI_API_KEY", "")
	s.set("SWITCHBOARD_MODEL", "offline")
	s.set("SHOP_API_URL", openaitest.New(t, byTopic).URL) // which fails the test if it is called
	return s
}

func (s *shell) writeCases(text string) {
	s.NoError(os.WriteFile(filepath.Join(s.dir, defaultCases), []byte(text), 0o600))
}

func TestTheExamplesCasesPassOfflineHoweverTheyAreSaved(t *testing.T) {
	s := offlineShop(t)
	report := s.ok("eval")
	s.Contains(report, "Passed: 5. Failed: 0. Errors: 0.")
	s.Contains(report, "not a language model")

	text, err := os.ReadFile(filepath.Join(s.dir, defaultCases))
	s.NoError(err)
	notepad, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(text), "\n", " \r\n"))
	s.NoError(err)
	s.writeCases(notepad)
	s.Equal(report, s.ok("eval"))
}

func TestEvalTellsAWrongAnswerFromAModelsFailure(t *testing.T) {
	s := offlineShop(t)
	s.set("SWITCHBOARD_MODEL", "openai/small")
	_, model := s.use(func(r openaitest.Request) openaitest.Reply {
		if strings.Contains(r.LastUser(), "outage") {
			return openaitest.Reply{Status: http.StatusBadRequest}
		}
		return byTopic(r)
	})
	s.writeCases(`cases:
- {name: Right, conversation: [{customer: "My brakes, for ${HOME}"}], expect: {agent: workshop}}
- {name: Wrong, conversation: [{customer: A flat tyre}], expect: {agent: workshop}}
- {name: Down, conversation: [{customer: An outage}], expect: {agent: sales}}
`)

	report := s.fails("eval")
	s.Contains(report, "FAILED  shop: Wrong\n  (sales answered, not workshop)\n  sales: **Sales** here\n")
	s.Regexp(`ERROR   shop: Down\n  \(.*400`, report)
	s.Regexp(`sales +workshop\n +sales +0 +0\n +workshop +1 +1\n`, report)
	s.Regexp(`Passed: 1. Failed: 1. Errors: 1.\nTokens: [1-9]`, report)
	for _, request := range model.Requests() {
		s.NotContains(request.LastUser(), "for /", "nothing in a case expands")
	}
}

func TestEvalFailsWithNoCaseAndSaysWhereAFileIsWrong(t *testing.T) {
	s := offlineShop(t)
	s.Contains(s.fails("eval", "--team", "sales"), "no case to run")
	s.Contains(s.fails("eval", "more.yaml"), "there is no more.yaml")
	const start = "cases:\n- name: A\n  conversation:\n  - customer: Hi\n"
	for text, problem := range map[string]string{
		"# none yet\n":                                       "no case to run",
		start + "  expects: {agent: sales}":                  `cases.yaml:5:3: unknown key "expects"; did you mean "expect"?`,
		start + "  expect: {agent: sails}":                   `cases.yaml:5:19: unknown agent "sails"; did you mean "sales"?`,
		start + "  expect: {text: card}":                     `cases.yaml:5:18: "text" takes a list`,
		start + "    reply: Hello\n  expect: {agent: sales}": "cases.yaml:4:5: a line is either",
		start:                  "cases.yaml:2:3: nothing is expected",
		"team: shpo\n" + start: `cases.yaml:1:7: unknown team "shpo"; did you mean "shop"?`,
	} {
		s.writeCases(text)
		s.Contains(s.fails("eval"), problem)
	}
}

func TestEvalRunsAGatewaysSavedCasesUntilTheirSessionIsErased(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, _ := s.use(byTopic)
		s.set("SWITCHBOARD_ADMIN_TOKEN", "a-token-for-this-test-alone")
		gateway := s.start("serve")
		telegram.Say(chat, "My invoice, please")
		telegram.Next(s.t, chat)
		client := api.Client{BaseURL: gateway.url, Token: "a-token-for-this-test-alone"}
		list, err := client.List(s.t.Context(), "", 1)
		s.NoError(err)
		save, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, gateway.url+"/api/v1/sessions/"+list.Sessions[0].ID+"/cases", strings.NewReader("{}"))
		s.NoError(err)
		save.Header.Set("Authorization", "Bearer "+string(client.Token))
		saved, err := http.DefaultClient.Do(save)
		s.NoError(err)
		s.NoError(saved.Body.Close())

		s.Contains(s.ok("eval", "--saved", "--url", gateway.url), "Passed: 1.")
		s.NoError(client.Delete(s.t.Context(), list.Sessions[0].ID))
		s.Contains(s.fails("eval", "--saved", "--url", gateway.url), "no case to run")
	})
}
