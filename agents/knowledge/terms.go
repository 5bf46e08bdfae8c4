package knowledge

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/abadojack/whatlanggo"
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/spanish"

	"switchboard/agents/knowledge/keywords"
)

const (
	maxQueryTerms = 64
	maxStemBytes  = 64 // nothing longer is a word
)

// stemmer takes the ending off a keyword, so that the forms of a word meet.
type stemmer func(word string) string

func snowball(stem func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stem(env)
	return cmp.Or(env.Current(), word)
}

func stemEnglish(word string) string { return snowball(english.Stem, word) }

func stemSpanish(word string) string {
	if strings.HasSuffix(word, "cion") {
		word += "es" // without its accent, only the plural is known to Snowball
	}
	return snowball(spanish.Stem, word)
}

// spelledUmlauts treats "ae" as "ä" has been treated.
var spelledUmlauts = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u")

func stemGerman(word string) string { return snowball(german.Stem, spelledUmlauts.Replace(word)) }

// arabicAffixes are the article, with what is joined before it, and the feminine plural, around at least three letters.
var arabicAffixes = regexp.MustCompile(`^(?:[وف]?(?:[بك]?ال|لل))*(.{3,}?)(?:ات)?$`)

// stemArabic drops those first: Snowball takes a word without the article for a verb, and gives it another stem.
func stemArabic(word string) string {
	return snowball(arabic.Stem, arabicAffixes.ReplaceAllString(word, "$1"))
}

// detectLanguages names the languages that a good share of the samples is surely in,
// and picks the stemmer for words in the Latin script.
func detectLanguages(samples []string) (names []string, stem stemmer) {
	weights, total := map[whatlanggo.Lang]int{}, 0
	for _, sample := range append(samples, strings.Join(samples, "\n")) { // short ones may be sure only together
		if found := whatlanggo.Detect(sample); found.IsReliable() && (total == 0 || len(sample) <= maxPassageBytes) {
			weights[found.Lang] += len(sample)
			total += len(sample)
		}
	}
	stemmers := map[whatlanggo.Lang]stemmer{whatlanggo.Eng: stemEnglish, whatlanggo.Spa: stemSpanish, whatlanggo.Deu: stemGerman}
	for _, language := range slices.SortedFunc(maps.Keys(weights), func(a, b whatlanggo.Lang) int {
		return cmp.Or(weights[b]-weights[a], int(a-b))
	}) {
		if weights[language]*5 >= total {
			names = append(names, language.String())
		}
		if stem == nil {
			stem = stemmers[language]
		}
	}
	if stem == nil {
		stem = stemEnglish // it also takes off the plural -s of other languages
	}
	return names, byScript(stem)
}

func byScript(latin stemmer) stemmer {
	return func(word string) string {
		switch {
		case len(word) > maxStemBytes || strings.ContainsFunc(word, unicode.IsDigit):
			return word
		case strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Arabic, r) }):
			return stemArabic(word)
		}
		return latin(word)
	}
}

// remembering returns a stemmer for many texts, and for one goroutine.
func (stem stemmer) remembering() stemmer {
	known := map[string]string{}
	return func(word string) string {
		root, ok := known[word]
		if !ok {
			word = strings.Clone(word) // or the index would hold on to the whole text
			root = stem(word)
			known[word] = root
		}
		return root
	}
}

func (stem stemmer) textTerms(text string) []string { return stem.terms(keywords.All(text)) }

func (stem stemmer) queryTerms(query string) []string {
	terms := stem.terms(keywords.Query(query))
	terms = terms[:min(len(terms), maxQueryTerms)]
	slices.Sort(terms)
	return slices.Compact(terms)
}

// terms are what is indexed and searched for: stems, and in a script without spaces each character and each pair.
func (stem stemmer) terms(words []string) []string {
	terms := make([]string, 0, len(words))
	for _, word := range words {
		var last rune
		start := 0 // of the letters since the last unspaced one
		for at, r := range word {
			if !unspaced(r) {
				last = 0
				continue
			}
			if start < at {
				terms = append(terms, stem(word[start:at]))
			}
			if last != 0 {
				terms = append(terms, string([]rune{last, r}))
			}
			if unicode.Is(unicode.Han, r) && !strings.ContainsRune(chineseFiller, r) {
				terms = append(terms, string(r))
			}
			last, start = r, at+len(string(r))
		}
		if start < len(word) {
			terms = append(terms, stem(word[start:]))
		}
	}
	return terms
}

const chineseFiller = "的了吗呢吧啊是在有和我你您们这那个请好不一"

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
