package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"switchboard/conversation"
	"switchboard/texts"
)

// Interaction is how much a team involves the customer while it works.
type Interaction struct {
	UserInput         bool          // a member's question goes to the customer; else the lead answers it
	PauseBetweenTurns bool          // the customer sees each member's output, and says how to go on
	ApprovePlans      bool          // a plan waits for the customer's yes
	InputTimeout      time.Duration // how long the team waits before it carries on
	MaxSelfAnswers    int           // of questions that the lead answers
}

// Response is what the customer said to a run that paused.
type Response struct {
	Text     string
	TimedOut bool
}

// pause ends a draft that waits for the customer. The run is resumed from its journal, with their response.
type pause struct{ path, agent, question string }

func (p *pause) Error() string { return "waiting for the customer" }

// question returns the customer's response to the question at a path, or else the error that pauses the run for it.
func (s *Stage) question(path, agent, text string) (Response, error) {
	run := s.run
	if stored, ok := run.journal.find(path); ok {
		return Response{Text: stored.Output, TimedOut: stored.Outcome != conversation.Done}, nil
	}
	if run.resumed == nil || run.resumed.Question != path || run.turn.Response == nil {
		return Response{}, &pause{path, agent, text}
	}
	step := conversation.Step{Path: path, Kind: conversation.Question, Agent: agent, Input: text, Output: run.turn.Response.Text, Outcome: conversation.Done}
	if run.turn.Response.TimedOut {
		step.Outcome, step.Detail = conversation.NotDone, "the customer did not answer in time"
	}
	run.put(entry{Step: step})
	return *run.turn.Response, nil
}

// interaction is the outermost team's, since that is the one that the customer talks to.
func (s *Stage) interaction() Interaction {
	mode := s.run.team.Interaction
	if s.run.turn.Unattended {
		mode.UserInput, mode.PauseBetweenTurns, mode.ApprovePlans = false, false, false
	}
	return mode
}

// Supervised reports whether the customer takes part message by message, rather than through pauses or not at all.
func (s *Stage) Supervised() bool {
	return s.interaction().UserInput && !s.interaction().PauseBetweenTurns
}

func (s *Stage) text(key texts.Key) string { return s.run.team.Texts.Text(key, s.run.turn.Language) }

// questionTool lets a member that does not write to the customer ask them something.
func (v *visit) questionTool() Action {
	tool := Tool{Name: "ask_user", Description: "Asks the customer something that you cannot go on without.", Parameters: textParameter("question", "In the customer's language.")}
	return builtInAction(tool, func(ctx context.Context, path string, arguments struct{ Question string }) (string, error) {
		switch {
		case strings.TrimSpace(arguments.Question) == "":
			return "The question is missing.", nil
		case !v.interaction().UserInput:
			return v.answerForCustomer(ctx, path, arguments.Question)
		}
		response, err := v.question(path+"/question", v.ID, arguments.Question)
		if response.TimedOut {
			return "The customer did not answer. Carry on with your best judgement.", err
		}
		if v.Briefed && err == nil { // it never sees the customer's words
			return v.leadReplies(ctx, path, "Pass on, in your own words, the customer's answer to this question from a teammate: "+
				arguments.Question+"\nTheir answer: "+response.Text)
		}
		return response.Text, err
	})
}

func (v *visit) answerForCustomer(ctx context.Context, path, question string) (string, error) {
	v.run.put(entry{Step: conversation.Step{Path: path + "/question", Kind: conversation.Question, Agent: v.ID, Input: question, Detail: selfAnswered}})
	asked := slices.DeleteFunc(v.run.current(conversation.Question), func(e entry) bool { return e.Detail != selfAnswered })
	if most := v.interaction().MaxSelfAnswers; slices.IndexFunc(asked, func(e entry) bool { return e.Path == path+"/question" }) >= most {
		return "", LimitError(fmt.Sprintf("the team reached max_autonomous_responses, %d", most))
	}
	return v.leadReplies(ctx, path, "The customer cannot be asked. Answer this question from a teammate for them, as briefly and sensibly as you can: "+question)
}

const selfAnswered = "the team answered it"

// leadReplies has the outermost lead, which sees the conversation, write a tool's result.
func (v *visit) leadReplies(ctx context.Context, path, request string) (string, error) {
	top := v.Stage
	for top.outer != nil {
		top = top.outer
	}
	text, err := top.write(ctx, path+"/lead", request)
	if IsSetback(err) && ctx.Err() == nil {
		return "Nobody can say. Carry on with your best judgement.", nil
	}
	return text, err
}

// showOutput pauses after a member, if the team does that. Words other than "continue" and "stop" steer whoever works next.
func (s *Stage) showOutput(path string, member *seat, output string) error {
	if !s.interaction().PauseBetweenTurns {
		return nil
	}
	response, err := s.question(path+"/pause", member.ID, paragraphs(output, s.text(texts.Paused)))
	switch word := oneWord(response.Text); {
	case err != nil, word == "", slices.Contains(goOn, word):
		return err
	case slices.Contains(stop, word):
		s.run.Stop("") // those who work beside it too
		return errStopped
	}
	s.run.put(entry{Step: conversation.Step{Path: path + "/steer", Kind: conversation.Mail, Detail: response.Text}})
	return nil
}

// Approve shows the customer a plan, unless the team approves its own. It returns what they want changed, or "" for a yes.
// Silence is no yes: it stops the team.
func (s *Stage) Approve(key string, author *Agent, plan string) (changes string, _ error) {
	if !s.interaction().ApprovePlans {
		return "", nil
	}
	response, err := s.question(s.path+key, author.ID, paragraphs(plan, s.text(texts.Plan)))
	switch word := oneWord(response.Text); {
	case err != nil, slices.Contains(goOn, word):
		return "", err
	case response.TimedOut, slices.Contains(stop, word):
		return "", errStopped
	}
	return response.Text, nil
}

// The words that the catalogue's texts ask for, and their everyday equals.
var (
	goOn = []string{"continue", "yes", "y", "ok", "okay", "go ahead", "go on", "continuar", "continúa", "continua", "sí", "si", "vale", "sigue", "adelante"}
	stop = []string{"stop", "no", "cancel", "parar", "para", "cancelar"}
)

func oneWord(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }))
}
