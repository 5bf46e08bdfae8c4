package predict

import (
	"slices"
	"unicode"
)

const (
	stemRunes = 5 // the forms of a word tend to share this much, in any language
	// A message is read this far, so that its length cannot raise the cost of a turn.
	maxWords     = 48
	maxTextBytes = 1024
)

// feature is the hash of a word, or of anything else that is known of a situation.
type feature uint32

const (
	blank  feature = 2166136261 // FNV-1a's start
	number feature = 1          // any word with a digit, so that no phone, card or order number is even hashed
)

func (f feature) with(r rune) feature { return (f ^ feature(r)) * 16777619 }

func hash(text string) feature {
	f := blank
	for _, r := range text {
		f = f.with(r)
	}
	return f
}

// appendWords adds the first distinct words of a text to an empty slice. In a script without spaces, each character
// and each pair of them is a word. So is a symbol, such as an emoji.
func appendWords(words []feature, text string) []feature {
	add := func(f feature) {
		if f != blank && len(words) < maxWords && !slices.Contains(words, f) {
			words = append(words, f)
		}
	}
	word, length, previous := blank, 0, blank
	for _, r := range text[:min(len(text), maxTextBytes)] {
		switch alone := r > unicode.MaxLatin1 && unicode.In(r, unspaced...); {
		case unicode.IsDigit(r):
			word, length, previous = number, stemRunes, blank
		case alone:
			add(word)
			add(blank.with(r))
			add(previous.with(r))
			word, length, previous = blank, 0, blank.with(r)
		case unicode.IsLetter(r) || r > unicode.MaxLatin1 && unicode.IsMark(r):
			if length++; length <= stemRunes {
				word = word.with(unicode.ToLower(r))
			}
			previous = blank
		default:
			add(word)
			word, length, previous = blank, 0, blank
		}
	}
	add(word)
	return words
}

// unspaced includes Hangul, whose words take their particles with no space.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.So,
}
