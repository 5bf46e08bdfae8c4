package router

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"switchboard/conversation"
	"switchboard/sessions"
)

// The lists that a session is on, so that finding it does not depend on how many others there are.
// They only narrow a search: whoever reads one checks each session on it.
const (
	attentionList sessions.Label = "attention"
	waitingList   sessions.Label = "waiting"
	approvalList  sessions.Label = "approval"
	humanList     sessions.Label = "human"

	// These take a value after them.
	channelList  sessions.Label = "channel:"
	handlingList sessions.Label = "handling:"
	projectList  sessions.Label = "project:"
	wordList     sessions.Label = "word:"
)

// refileAfter spares a quick exchange the writes that would move it up in each list.
const refileAfter = 60 // seconds

// maxLists bounds the lists that a name of many words puts a session on.
const maxLists = 24

// file has a change keep the session's lists up to date.
func (w *worker) file(change *sessions.Change) {
	before, after := listsOf(&w.state), listsOf(&change.State)
	now := time.Now().Unix()
	refile := len(change.Lines) > 0 && now-change.State.Filed >= refileAfter
	for i := range after {
		if before[i] != after[i] && before[i] != "" {
			change.Leave = append(change.Leave, before[i])
		}
		if (refile || before[i] != after[i]) && after[i] != "" {
			change.Join = append(change.Join, after[i])
		}
	}
	if refile {
		change.State.Filed, change.Join = now, append(change.Join, channelList+sessions.Label(w.route.Name))
		for _, word := range wordsOf(searchable(w.contact)) {
			for _, list := range listsOfWord(word) {
				if !slices.Contains(change.Join, list) && len(change.Join) < maxLists {
					change.Join = append(change.Join, list)
				}
			}
		}
	}
}

func listsOf(s *sessions.State) [6]sessions.Label {
	when := func(is bool, list sessions.Label) sessions.Label {
		if !is {
			return ""
		}
		return list
	}
	return [...]sessions.Label{
		when(needsPerson(s), attentionList), when(stateOf(s) == Waiting, waitingList), when(len(s.Approvals) > 0, approvalList),
		when(stateOf(s) == Human, humanList),
		when(s.Handling != "", handlingList+sessions.Label(innermost(s.Handling))), when(s.Project != "", projectList+sessions.Label(s.Project)),
	}
}

func needsPerson(s *sessions.State) bool {
	const failuresToWorry = 5
	return s.Problem != "" || s.Wanted != "" || len(s.Approvals) > 0 || s.Owed && !s.HumanUntil.IsZero() || s.Retry.Failures >= failuresToWorry
}

// innermost is the agent in a value of Handling.
func innermost(handling string) string { return handling[strings.LastIndexByte(handling, '/')+1:] }

// searchable is what operators can find a customer by.
func searchable(c conversation.Contact) string {
	id := c.Chat
	if strings.ContainsFunc(id, unicode.IsLetter) && c.Channel != API {
		id = "" // nobody would type it
	}
	return strings.Join([]string{c.Name, c.Username, c.Phone, id}, " ")
}

// wordsOf splits a text into words without case or accents.
func wordsOf(text string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// listsOfWord files a word under its start at two lengths, the longer last, and a number under its end,
// which is the same with or without a country code. A short one has no list.
func listsOfWord(word string) (lists []sessions.Label) {
	const end = 4
	runes := []rune(word)
	if isNumber(word) {
		if len(runes) >= end {
			lists = append(lists, wordList+sessions.Label(runes[len(runes)-end:]))
		}
		return lists
	}
	for _, start := range [...]int{3, 6} {
		if len(runes) >= start {
			lists = append(lists, wordList+sessions.Label(runes[:start]))
		}
	}
	return lists
}

func isNumber(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) }
