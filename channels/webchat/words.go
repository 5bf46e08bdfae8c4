package webchat

import (
	"net/http"
	"strings"

	"golang.org/x/text/language"
)

// words are the page's own texts in one language.
type words struct {
	Language                                   string
	Conversation, Message, Send, You, Typing   string
	StartAfresh, StartedAfresh, Sending, Retry string
	Staff, Attach, Remove, NoDownload          string
	Launcher, Unread, Close, NeedsScript       string

	refusals map[reason]string
}

var english = &words{
	Language: "en", Conversation: "Conversation", Message: "Write a message", Send: "Send", You: "You", Typing: "Writing a reply…",
	StartAfresh: "Start afresh", StartedAfresh: "New conversation", Sending: "Sending…",
	Retry: "We can’t connect right now. We’ll keep trying.",
	Staff: "Staff", Attach: "Attach a photo, recording or document", Remove: "Remove", NoDownload: "We couldn’t load that file. Please try again.",
	Launcher: "Chat with us", Unread: "New message", Close: "Close the chat",
	NeedsScript: "This chat needs JavaScript.",
	refusals: map[reason]string{
		noSecret:         "The request needs the visitor’s secret, of 32 to 128 characters, as a bearer token.",
		malformed:        "A message needs an id of up to 64 characters, and a text in JSON or one file in a form.",
		noFile:           "This conversation has no such file.",
		emptyFile:        "That file is empty.",
		tooLarge:         "That file is too large. Please send one of up to 20 MB.",
		tooManyUploads:   "Many files were sent from your network. Please try this one again later.",
		tooManyDownloads: "That’s a lot of files at once. Please try again in a moment.",
		tooLong:          "That message is too long. Please shorten it to 4,000 characters.",
		tooManyMessages:  "That’s a lot of messages at once. We’ll send this one in a moment.",
		tooManySessions:  "Many chats were started from your network. We’ll send your message in a few minutes.",
		tooManyStreams:   "Too many chats are open. Please close other tabs; we’ll keep trying.",
		unavailable:      "The chat isn’t available right now. We’ll keep trying.",
	},
}

var spanish = &words{
	Language: "es", Conversation: "Conversación", Message: "Escribe un mensaje", Send: "Enviar", You: "Tú", Typing: "Escribiendo una respuesta…",
	StartAfresh: "Empezar de nuevo", StartedAfresh: "Nueva conversación", Sending: "Enviando…",
	Retry: "Ahora mismo no podemos conectar. Seguimos intentándolo.",
	Staff: "Personal", Attach: "Adjuntar una foto, una grabación o un documento", Remove: "Quitar", NoDownload: "No hemos podido cargar el archivo. Inténtalo de nuevo.",
	Launcher: "Habla con nosotros", Unread: "Mensaje nuevo", Close: "Cerrar el chat",
	NeedsScript: "Este chat necesita JavaScript.",
	refusals: map[reason]string{
		noSecret:         "La petición necesita el secreto del visitante, de 32 a 128 caracteres, como token «Bearer».",
		malformed:        "Un mensaje necesita un id de hasta 64 caracteres, y un text en JSON o un file en un formulario.",
		noFile:           "Esta conversación no tiene ese archivo.",
		emptyFile:        "El archivo está vacío.",
		tooLarge:         "El archivo es demasiado grande. Envía uno de hasta 20 MB, por favor.",
		tooManyUploads:   "Se han enviado muchos archivos desde tu red. Vuelve a intentarlo más tarde.",
		tooManyDownloads: "Son muchos archivos seguidos. Vuelve a intentarlo enseguida.",
		tooLong:          "El mensaje es demasiado largo. Acórtalo a 4000 caracteres, por favor.",
		tooManyMessages:  "Son muchos mensajes seguidos. Enviaremos este enseguida.",
		tooManySessions:  "Se han iniciado muchos chats desde tu red. Enviaremos tu mensaje en unos minutos.",
		tooManyStreams:   "Hay demasiados chats abiertos. Cierra otras pestañas; seguimos intentándolo.",
		unavailable:      "El chat no está disponible ahora mismo. Seguimos intentándolo.",
	},
}

// wordsFor chooses as the catalogue does: the visitor's language, else the team's, else English.
func (c *Chat) wordsFor(r *http.Request) *words {
	for _, tag := range []string{languageOf(r), string(c.options.Texts().Language)} {
		base, _, _ := strings.Cut(tag, "-")
		for _, w := range []*words{english, spanish} {
			if w.Language == base {
				return w
			}
		}
	}
	return english
}

// maxLanguages bounds the header, whose first choice is stored with the session.
const maxLanguages = 512

// languageOf is the tag of the browser's first choice, or "".
func languageOf(r *http.Request) string {
	header := r.Header.Get("Accept-Language")
	if len(header) > maxLanguages {
		return ""
	}
	if tags, _, err := language.ParseAcceptLanguage(header); err == nil && len(tags) > 0 {
		return tags[0].String()
	}
	return ""
}
