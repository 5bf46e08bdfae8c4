package api_test

import (
	"strings"
	"testing"

	"switchboard/agents/agentstest"
)

// BenchmarkRuns times a whole run over HTTP, in a new session on the embedded store, with a model that takes no time.
func BenchmarkRuns(b *testing.B) {
	const chat = "/v1/chat/completions"
	long, last := strings.Repeat("word ", 12_000), `{"role":"user","content":"hello"}]}`
	history := strings.Repeat(`{"role":"user","content":"`+long[:400]+`"},{"role":"assistant","content":"`+long[:400]+`"},`, 1000)
	for _, c := range [][3]string{
		{"run/small", runsOf("shop"), `{"message":"hello"}`},
		{"run/60kB", runsOf("shop"), `{"message":"` + long + `"}`},
		{"run/streamed", runsOf("shop") + "/stream", `{"message":"hello"}`},
		{"openai/small", chat, `{"model":"shop","messages":[` + last},
		{"openai/2000-messages", chat, `{"model":"shop","messages":[` + history + last},
		{"openai/streamed", chat, `{"model":"shop","stream":true,"messages":[` + last},
	} {
		b.Run(c[0], func(b *testing.B) {
			s := startShop(b, func(agentstest.Prompt) agentstest.Reply { return agentstest.Say("The answer") })
			b.ReportAllocs()
			for b.Loop() {
				if answer := s.program.must("POST", c[1], c[2]).Body; !strings.Contains(answer, "The answer") {
					b.Fatal(answer)
				}
			}
		})
	}
}
