// Package texts is the catalogue of what the gateway itself says to customers.
package texts

import (
	"maps"
	"slices"
	"strings"
)

// Key names a text.
type Key string

// The texts. A team's `messages` setting overrides them by these names.
const (
	Intro       Key = "intro"        // on /start
	Reset       Key = "reset"        // on /reset
	Fallback    Key = "fallback"     // the model failed
	Guardrail   Key = "guardrail"    // a limit stopped the turn
	Unreadable  Key = "unreadable"   // the customer sent something that agents cannot read
	Paused      Key = "paused"       // after a member's output, in a team that pauses between turns
	Plan        Key = "plan"         // after a plan that waits for a yes
	Stopped     Key = "stopped"      // the customer or an operator stopped the team
	Closed      Key = "closed"       // the team's kill switch is on
	Person      Key = "person"       // the customer asked for a member of staff
	PersonLater Key = "person_later" // the same, outside opening hours; {time} stands for when they begin
)

// Language is a BCP 47 tag in lower case, such as "es" or "pt-br".
type Language string

// Every stands for all languages in an override.
const Every Language = ""

// Translations is one text by language.
type Translations map[Language]string

var shipped = map[Key]Translations{
	Intro: {
		"en": "Hello! How can we help you today?",
		"es": "¡Hola! ¿En qué podemos ayudarte hoy?",
	},
	Reset: {
		"en": "Done, we are starting afresh. How can we help?",
		"es": "Listo, empezamos de nuevo. ¿En qué podemos ayudarte?",
	},
	Fallback: {
		"en": "Sorry, we can't answer right now. Please try again in a few minutes.",
		"es": "Lo sentimos, ahora mismo no podemos responder. Vuelve a intentarlo en unos minutos.",
	},
	Guardrail: {
		"en": "Sorry, we couldn't finish that. Please ask one thing at a time, or try again later.",
		"es": "Lo sentimos, no hemos podido terminar. Pregunta una cosa cada vez o inténtalo más tarde.",
	},
	Unreadable: {
		"en": "Sorry, we can't read that message. Could you write it as text?",
		"es": "Lo sentimos, no podemos leer ese mensaje. ¿Puedes escribirlo como texto?",
	},
	Paused: {
		"en": "Write \"continue\" to go on or \"stop\" to end here, or tell us what to change.",
		"es": "Escribe «continuar» para seguir o «parar» para terminar, o dinos qué cambiar.",
	},
	Plan: {
		"en": "Shall we go ahead with this plan? Write \"yes\", or tell us what to change.",
		"es": "¿Seguimos con este plan? Escribe «sí» o dinos qué cambiar.",
	},
	Stopped: {
		"en": "We have stopped working on that.",
		"es": "Hemos dejado de trabajar en ello.",
	},
	Person: {
		"en": "We have told our staff. Someone will write to you here as soon as they can.",
		"es": "Hemos avisado a nuestro equipo. Alguien te escribirá por aquí en cuanto pueda.",
	},
	PersonLater: {
		"en": "We have told our staff, who are away now. They are back at {time}, and will write to you here.",
		"es": "Hemos avisado a nuestro equipo, que ahora no está. Vuelve el {time} y te escribirá por aquí.",
	},
	Closed: {
		"en": "We can't answer automatically right now. We have kept your message for our staff.",
		"es": "Ahora mismo no podemos responder automáticamente. Hemos guardado tu mensaje para nuestro equipo.",
	},
}

// Keys lists the texts in alphabetical order.
func Keys() []Key { return slices.Sorted(maps.Keys(shipped)) }

// Catalogue is a team's texts. The zero value has the shipped ones, and falls back to English.
type Catalogue struct {
	Language  Language // for a customer whose own is unknown or has no text
	Overrides map[Key]Translations
}

// Text is the text for a customer, given the language tag that their platform reports.
func (c Catalogue) Text(key Key, customer string) string {
	for _, tag := range []string{customer, string(c.Language), "en"} {
		if tag == "" {
			continue
		}
		exact := strings.ToLower(strings.ReplaceAll(tag, "_", "-"))
		base, _, _ := strings.Cut(exact, "-")
		own := c.Overrides[key]
		for _, text := range []string{own[Language(exact)], own[Language(base)], own[Every], shipped[key][Language(base)]} {
			if text != "" {
				return text
			}
		}
	}
	return ""
}
