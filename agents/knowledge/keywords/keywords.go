// Package keywords picks out the words of a text that say what it is about.
package keywords

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	maxQueryBytes = 4096
	maxQueryWords = 32
)

// Fold returns a text without case or accents, and with one way to write each letter and digit.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	return strings.Map(plain, cases.Fold().String(norm.NFKD.String(text)))
}

// All returns the words of a text in order, without case, accents or filler. They hold only letters, marks and digits.
func All(text string) []string {
	words := strings.FieldsFunc(Fold(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return slices.DeleteFunc(words, isFiller)
}

// Query returns the first few distinct keywords of a customer's message, at a cost that its length cannot raise.
func Query(message string) []string {
	var words []string
	for _, word := range All(message[:min(len(message), maxQueryBytes)]) {
		if len(words) < maxQueryWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// plain leaves the marks of scripts such as Devanagari, where they are vowels.
func plain(r rune) rune {
	switch {
	case r == 'ـ', r == '\u00ad', unicode.Is(unicode.Mn, r) && unicode.Is(unicode.Inherited, r):
		return -1 // a stretch of an Arabic word, a soft hyphen, an accent
	case r == 'ى':
		return 'ي'
	case r == '’':
		return '\''
	case r == '–':
		return '-'
	case '٠' <= r && r <= '٩':
		return r - '٠' + '0'
	}
	return r
}

func isFiller(word string) bool {
	switch word {
	case "hi", "hello", "hey", "please", "thanks", "thank", "ok", "okay", "yes", "bye", "sorry",
		"need", "want", "like", "would", "could", "get", "got", "tell", "know", "also", "much", "us":
		return true // what people say in a chat
	case "m", "d", "ll", "re", "ve", "isn", "aren", "doesn", "didn", "hasn", "haven", "wasn":
		return true // what is left of a contraction
	case "hola", "gracias", "favor", "el", "la", "los", "las", "un", "una", "de", "del", "al", "en", "y", "o",
		"que", "por", "para", "con", "es", "se", "lo", "mi", "su", "si":
		return true // the commonest Spanish words
	case "hallo", "bitte", "danke", "der", "das", "dem", "den", "des", "ein", "eine", "einen", "und", "oder", "ist", "sind",
		"ich", "sie", "wir", "mein", "meine", "fur", "von", "zu", "im", "auf", "wie", "haben":
		return true // German
	case "مرحبا", "شكرا", "في", "من", "علي", "الي", "عن", "مع", "هل", "ما", "كم", "هو", "هي", "هذا", "هذه", "ان", "او", "و":
		return true // Arabic
	}
	return english.IsStopWord(word)
}
