package router_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/texts"
)

const png = "\x89PNG\r\n\x1a\n"

func (w *world) attached(chat string, medium channels.Medium, content string) channels.Message {
	m := w.message(chat, channels.Text, "")
	m.Attachment = &channels.Attachment{Medium: medium, Ref: []byte(content)}
	return m
}

// ear hears a recording's bytes as its words, and takes a second for each.
type ear struct{}

func (ear) Transcribe(_ context.Context, _, _ string, data []byte) (string, error) {
	time.Sleep(time.Duration(len(data)) * time.Second)
	return string(data), nil
}

func TestVoiceNotesAndDocumentsJoinTheTurnInOrder(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.team.Transcriber = ear{}
		w.options.ReadDocument = func(_ context.Context, _, _ string, data []byte, _ int) (string, error) { return string(data), nil }
		w.start()
		w.accept(w.attached("ana", channels.Voice, "a long one"))
		w.say("ana", "typed")
		document := w.attached("ana", channels.Document, "")
		document.Attachment = &channels.Attachment{Medium: channels.Document, Name: "a.txt", Data: []byte("uploaded")}
		w.accept(w.attached("ana", channels.Voice, "hi"), document)
		w.pass(12 * time.Second)

		w.heard("ana", "re [voice note] a long one\ntyped\n[voice note] hi\n[document a.txt]\nuploaded")
		kept, err := w.File(w.ctx(), id("ana"), w.transcript("ana").Entries[0].Files[0].ID)
		w.NoError(err)
		w.Equal("a long one", string(kept))
	})
}

func TestAnAlbumOverTwoPollsIsOneTurn(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.team.Members[0].Vision = true
		w.start()
		var album []channels.Message
		for _, picture := range []string{"1", "2", "3"} {
			m := w.attached("ana", channels.Photo, png+picture)
			m.Linger = time.Second
			album = append(album, m)
		}
		album[1].Text = "which one?"
		w.accept(album[:2]...)
		w.pass(900 * time.Millisecond)
		w.accept(album[2])
		w.pass(time.Second)

		w.heard("ana", "sales here")
		w.Len(w.models.Prompts(), 1)
		asked := w.models.Latest().Messages[0]
		w.Contains(asked.Text, "which one?")
		w.Equal([]agents.Image{{MIME: "image/png", Data: []byte(png + "1")}, {MIME: "image/png", Data: []byte(png + "2")}, {MIME: "image/png", Data: []byte(png + "3")}}, asked.Images)
	})
}

func TestWhatCannotBeReadGetsAPoliteReplyAndOperatorsSeeWhy(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		for why, attachment := range map[string]channels.Attachment{
			"expired":                {Medium: channels.Voice, Ref: []byte("gone")},
			"transcription_model":    {Medium: channels.Voice, Ref: []byte("hi")},
			"vision":                 {Medium: channels.Photo, Ref: []byte(png)},
			"JPEG":                   {Medium: channels.Photo, MIME: "image/png", Ref: []byte("<script>")},
			"reads no documents":     {Medium: channels.Document, Ref: []byte("text")},
			"larger than 20 MB":      {Medium: channels.Document, Ref: []byte("claimed"), Size: conversation.MaxFileSize + 1},
			"it is larger than 20 M": {Medium: channels.Document, Data: make([]byte, conversation.MaxFileSize+1)},
			"is larger than 20":      {Medium: channels.Document, Ref: []byte("endless")},
		} {
			m := w.message(why, channels.Text, "")
			m.Attachment = &attachment
			w.accept(m)

			w.heard(why, text(texts.Unreadable))
			line := w.transcript(why).Entries[0]
			w.Contains(line.Problem, why)
			w.Equal(strings.Contains(why, "larger") || why == "expired", len(line.Files) == 0, why)
		}
		w.Empty(w.models.Prompts())

		captioned := w.attached("ana", channels.Photo, "gone")
		captioned.Text = "this one"
		w.accept(captioned)
		w.heard("ana", text(texts.Unreadable), "sales here")
	})
}

func TestAPhotoThatFailsTheModelDoesNotFailTheNextTurn(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			if len(p.Messages[0].Images) > 0 {
				return fake.Reply{Err: &agents.ModelError{Err: errors.New("400 bad image")}}
			}
			return fake.Say("Fine.")
		}
	}
	onBothStores(t, script, func(w *world) {
		w.team.Members[0].Vision = true
		w.start()
		w.accept(w.attached("ana", channels.Photo, png))
		w.say("ana", "hello?")

		w.heard("ana", text(texts.Fallback), "Fine.")
	})
}

func TestRepliesCarryFilesFromToolsAndOperators(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		w.give("invoice", agents.Read).Run = func(context.Context, agents.Invocation) (agents.Result, error) {
			return agents.Result{Text: "Here: it", Files: []agents.Attachment{{Name: "may.pdf", MIME: "application/pdf", Data: []byte("42")}}}, nil
		}
		w.start()
		w.say("ana", "invoice")
		w.write("ana", router.Outbound{Files: []agents.Attachment{{Name: "june.pdf", Data: []byte("43")}}})

		w.heard("ana", "Here", "may.pdf=42", "june.pdf=43")
		_, err := w.Write(w.ctx(), id("ana"), router.Outbound{Files: []agents.Attachment{{Name: "empty"}}})
		w.ErrorAs(err, new(router.Invalid))
	})
}
