package benchmarks

import "strings"

// exchange is what a customer asks in every turn, and what the model answers.
type exchange struct{ name, question, answer string }

// ending closes each answer, and looks the same in every channel's formatting.
const ending = "Anything else?"

const (
	question = "Hello, I left my bike with you on Monday. Is it ready, and what do I owe? "
	answer   = "Your bike is **ready**, and you can collect it today until 19:00. We did two things:\n\n" +
		"- fitted a new chain, *€20*\n- trued the rear wheel, *€25.50*\n\n" +
		"You can pay at the counter, or now from [the invoice](https://shop.example/i/7). Please bring the receipt that we gave you.\n\n"
)

// The large one is near the most that a message may hold, in both directions.
var (
	small = exchange{"small", question, answer + ending}
	large = exchange{"large", strings.Repeat(question, 48), strings.Repeat(answer, 12) + ending}
)
