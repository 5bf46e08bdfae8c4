package webchat

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkHTML(b *testing.B) {
	const reply = "Your bike is **ready**, and you can collect it today until 19:00:\n\n- a new chain, *€20*\n- labour, *€25.50*\n\n" +
		"Pay at the counter or from [the invoice](https://shop.example/i/7). Our terms are at https://shop.example/terms.\n\n"
	for _, times := range []int{1, 60_000 / len(reply)} {
		markdown := strings.Repeat(reply, times)
		b.Run(fmt.Sprint(len(markdown), "B"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				toHTML(markdown)
			}
		})
	}
}
