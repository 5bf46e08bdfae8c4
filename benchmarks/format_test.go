package benchmarks

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"switchboard/channels/markup"
	"switchboard/channels/telegram"
)

// BenchmarkFormat times a reply's way from Markdown to a platform's messages. The web chat's is in its own package.
func BenchmarkFormat(b *testing.B) {
	bot := telegram.New(telegram.Options{Client: http.DefaultClient, Log: slog.New(slog.DiscardHandler)})
	for _, dialect := range []struct {
		name   string
		format func(markdown string)
	}{
		{"telegram", func(markdown string) { bot.Format(markdown) }},
		{"whatsapp", func(markdown string) { markup.WhatsApp(markdown) }},
	} {
		for _, reply := range []exchange{small, {name: "60kB", answer: strings.Repeat(answer, 60_000/len(answer))}} {
			b.Run(dialect.name+"/"+reply.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					dialect.format(reply.answer)
				}
			})
		}
	}
}
