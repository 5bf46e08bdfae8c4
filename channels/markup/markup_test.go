package markup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/channels/markup"
)

var tags = map[markup.Style]string{
	markup.Bold: "b", markup.Italic: "i", markup.Strikethrough: "s", markup.Code: "code",
	markup.CodeBlock: "pre", markup.Quote: "quote", markup.Link: "link",
}

// tagged shows a text with its spans, as in "a {b:bold} word".
func tagged(text markup.Text) string {
	opening, closing := map[int]string{}, map[int]string{}
	for _, span := range text.Spans {
		opening[span.Start] += "{" + strings.TrimSpace(tags[span.Style]+" "+span.URL+span.Language) + ":"
		closing[span.End] += "}"
	}
	var out strings.Builder
	for i := range len(text.Plain) {
		out.WriteString(closing[i] + opening[i] + text.Plain[i:i+1])
	}
	return out.String() + closing[len(text.Plain)]
}

func assertRendered(t *testing.T, cases map[string]string) {
	t.Helper()
	for markdown, want := range cases {
		assert.Equal(t, want, tagged(markup.Parse(markdown)), "from %q", markdown)
	}
}

func TestInlineMarkdownBecomesSpans(t *testing.T) {
	assertRendered(t, map[string]string{
		"**Yes**, *no*, _maybe_, __so__, ~~never~~": "{b:Yes}, {i:no}, {i:maybe}, {b:so}, {s:never}",
		"***both*** and **a *b* c**.":               "{i:{b:both}} and {b:a {i:b} c}.",
		"**yes**/**no**, (**bike**s), ¡*sí*!":       "{b:yes}/{b:no}, ({b:bike}s), ¡{i:sí}!",
		"**20*30 cm** or *2*3*":                     "{b:20*30 cm} or {i:2*3}",
		"是**100**元，**价格**100":                       "是{b:100}元，{b:价格}100",
		"run `a*b*c \\_` now":                       "run {code:a*b*c \\_} now",
		`2\*3, order\_no, \$5, 1\. a`:               "2*3, order_no, $5, 1. a",
		"**one\ntwo**  \nthree\r\nfour":             "{b:one\ntwo}\nthree\nfour",
		"bad \xff\xfe **byte**":                     "bad \uFFFD {b:byte}",
	})
}

func TestOnlyWebMailAndPhoneAddressesBecomeLinks(t *testing.T) {
	assertRendered(t, map[string]string{
		"[the **shop**](https://a.example/x_(y)?q=1&r=2)": "{link https://a.example/x_(y)?q=1&r=2:the {b:shop}}",
		"[a](HTTP://a.example) [b](mailto:b@a.example)":   "{link http://a.example:a} {link mailto:b@a.example:b}",
		"[call](tel:+3460)":                                       "{link tel:+3460:call}",
		"[`x`](https://a.example \"Open daily\")":                 "{link https://a.example:x} (Open daily)",
		"[](https://a.example)":                                   "{link https://a.example:https://a.example}",
		"[![logo](https://a.example/l.png)](https://a.example)\n": "{link https://a.example:![logo](https://a.example/l.png)}",
	})
}

func TestBlocksAreLaidOutAsText(t *testing.T) {
	assertRendered(t, map[string]string{
		"# Prices **now**\nLow.\n\nOffers\n---\n\n***\nEnd": "{b:Prices now}\nLow.\n\n{b:Offers}\n\n———\nEnd",
		"Take:\n- a\n  more\n  * b\n    1. c\n- d\n\nOK":    "Take:\n• a\n   more\n   • b\n      1. c\n• d\n\nOK",
		"3. *a*\n\n   b\n\n7) c":                            "3. {i:a}\n\n   b\n\n7) c",
		"> a\n>\n> > b\n\nc":                                "{quote:a\n\nb}\n\nc",
		"> 1. a\n> 2. b":                                    "{quote:1. a\n2. b}",
		"```go\nif a {\n\t*b*\n}\n```\n\nc":                 "{pre go:if a {\n\t*b*\n}}\n\nc",
		"1. Run:\n   ```\n   a\n   b\n   ```":               "1. Run:\n{pre:a\nb}",
		"```Dear customer,\nhello":                          "{pre:Dear customer,\nhello}",
		"```SAVE10\n```":                                    "{pre:SAVE10}",
		"a\n\n    indented":                                 "a\n\n{pre:indented}",
	})
}

func TestTablesAreReadableOnAPhone(t *testing.T) {
	assertRendered(t, map[string]string{
		"Prices:\n| Item | Price |\n|---|--:|\n| Tyre | *€20* |\n| Bell | €5 |\n\nOK": "Prices:\n\n{b:Item — Price}\nTyre — {i:€20}\nBell — €5\n\nOK",
		"Model|Size|Price\n-|-|-\nCity|M|€450\n**Trail**||€900":                       "{b:Model: City}\nSize: M\nPrice: €450\n\n{b:Model: Trail}\nSize: –\nPrice: €900",
		"||A|B|\n|-|-|-|\n|Size|1|2|\nAll in stock.":                                  "{b:Size}\nA: 1\nB: 2\n\nAll in stock.",
		"| A | B | C |\n|-|-|-|":                                                      "{b:A — B — C}",
		"| A | B |\n|-|-|\n| 1 | 2 | surplus |":                                       "{b:A — B}\n1 — 2 | surplus",
		"| A | B |\n|-|-|\n| `x\\|y` | p\\|q |":                                       "{b:A — B}\n{code:x|y} — p|q",
	})
}

func TestWhatOnlyLooksLikeMarkdownArrivesUnchanged(t *testing.T) {
	for _, text := range []string{
		"2*3*4", "20*30 cm and 40*50 cm", "2 * 3 * 4", "a*b*c", "(a+b)*(c+d)*(e+f)", "x**2 + y**2", "2**3**4", "5€*2 or 6€*3",
		"*Note: 2*3", "€20* or €30*", "*.txt,*.md", "src/**/test/**/a", "Card **** 1234 or **** 5678",
		"order_no_7", "__init__.py", "https://a.example/_x_/__y__?q=*a*", "Name: ____ Date: ____",
		"~5 days to ~7", "5~7 or 8~9", "~a~", "~~~ Sale ~~~\nToday",
		"<size>", "2 < 3 & 4 > 1", "&amp; &copy; &#35;", "<https://a.example>", "<!-- note -->",
		"<div class=\"a\">\n<b>hi</b>\n</div>", "<script>\nalert(1)\n</script>",
		`C:\Users\_ana\*.txt`, `C:\Program Files\(x86)\.config`, `\\server\share\#1`, "D:\\\nnext", `C:\*`,
		"2027. What a year", "1. one\n1. one again\n5. five", "007. Bond", "+ 5 € postage", "#1 seller",
		"<5 kg: free\n>5 kg: €9", "> 20 kg: ask", ">= 3", "> €100: free", "> 2.5 m",
		"[1]: https://a.example \"Shop\"", "See [the shop][1].\n\n[1]: https://a.example", "[x] done", "a[i](j)",
		"[a](javascript:alert(1))", "[a](/path \"title\")\nb", "[a](https://)", "[a]()", "![a cat](https://a.example/cat.png)",
		"one\ntwo\nthree", "a | b", "it`s", "#", "```", ">",
	} {
		assert.Equal(t, markup.Text{Plain: text}, markup.Parse(text))
		// Beside real Markdown it cannot take the short cut for plain text.
		if len(text) > 3 {
			assert.Equal(t, "{b:So}\n\n"+text, tagged(markup.Parse("**So**\n\n"+text)))
		}
	}
}

func TestSpelledOutLinksKeepTheirTargetsAndTheOtherStyles(t *testing.T) {
	text := markup.Parse("> [Write](mailto:a@b.example) *or* [Shop](https://b.example), [a@b.example](mailto:a@b.example), " +
		"[+34 600-1](tel:+346001) or [call](tel:+346001)\n\n**Bye**")
	offTheWeb := func(url string) bool { return !strings.HasPrefix(url, "http") }

	assert.Equal(t, "{quote:Write (a@b.example) {i:or} {link https://b.example:Shop}, a@b.example, +34 600-1 or call (+346001)}\n\n{b:Bye}",
		tagged(text.SpellOut(offTheWeb)))
}

func TestAReplyWithoutMarkdownIsNotCopied(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() { markup.Parse(plainReply) }))
}

// pathological is input on which Markdown parsers are known to take quadratic time or memory. Each ends in a word.
func pathological(size int) map[string]string {
	inputs := map[string]string{}
	for _, unit := range []string{
		"*", "[", "]", "~", "`", ">", "> ", "- ", "1. ", "\\", " ", "\u0301", "[a](", "![[", "[a](<", "[a][", "*a_ ", "_a* ", "**a ",
		"*a* ", "[*a*]", "- *a*\n", "- a\n", "*a*\n\n", "a|\n", "[a](tel:1)\n\n", "-\n\n",
	} {
		inputs[fmt.Sprintf("%q", unit)] = "a" + strings.Repeat(unit, size/len(unit)) + " end"
		inputs[fmt.Sprintf("line of %q", unit)] = strings.Repeat(unit, size/len(unit)) + "\n\nend"
	}
	var stairs, ticks strings.Builder
	for i := 1; stairs.Len() < size; i++ {
		stairs.WriteString(strings.Repeat("  ", i-1) + "- a\n")
		ticks.WriteString("a" + strings.Repeat("`", i))
	}
	inputs["stairs"] = stairs.String() + "end"
	inputs["backticks"] = ticks.String() + strings.Repeat("\na", 500) + " end"
	inputs["nested emphasis"] = strings.Repeat("*a **a ", size/14) + strings.Repeat(" a** a*", size/14) + " end"
	inputs["unmatched emphasis"] = strings.Repeat(strings.Repeat("_a ", 500)+strings.Repeat("a* ", 499)+"\n\n", size/3000) + "end"
	inputs["wide table"] = "a\n" + strings.Repeat("|-", size/4) + "\n" + strings.Repeat("a\n", size/4) + "end"
	inputs["long labels"] = "a|b|" + strings.Repeat("c", size/2) + "\n-|-|-\n" + strings.Repeat("a|b\n", size/8) + "end"
	inputs["long table"] = "a|b|c\n-|-|-\n" + strings.Repeat("`\\|`|b\n", size/7) + "end"
	return inputs
}

func TestPathologicalInputArrivesAndDoesNotBalloon(t *testing.T) {
	for name, input := range pathological(20_000) {
		text := markup.Parse(input)
		parts := text.Split(4096, 100)
		assert.True(t, strings.HasSuffix(parts[len(parts)-1].Plain, "end"), name)
		assert.Less(t, len(text.Plain), 4*len(input), name)
	}
}

const (
	plainReply = "Your bike is ready, and you can collect it today until 19:00. The total is €45.50 (parts and labour).\n\n" +
		"Bring the receipt, please. Is there anything else that we can do for you?"
	styledReply = "Your bike is **ready**:\n\n- new chain, *€20*\n- labour, *€25.50*\n\nSee [the invoice](https://shop.example/i/7)."
)

func BenchmarkReply(b *testing.B) {
	for name, reply := range map[string]string{"plain": plainReply, "styled": styledReply} {
		b.Run(name, func(b *testing.B) { benchmark(b, reply) })
	}
}

func BenchmarkPathological100KB(b *testing.B) {
	for name, input := range pathological(100_000) {
		b.Run(name, func(b *testing.B) { benchmark(b, input) })
	}
}

func benchmark(b *testing.B, markdown string) {
	b.ReportAllocs()
	for b.Loop() {
		markup.Parse(markdown).Split(4096, 100)
	}
}
