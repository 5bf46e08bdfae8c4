package whatsappcloud

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"switchboard/channels"
	"switchboard/channels/markup"
)

const (
	maxTemplateBody = 1024 // with its parameters filled in
	// maxCarried is how much of a text one template carries. The rest of the body is left for the template's own words.
	maxCarried = 800
)

// payload is one message of a reply. One field is set. Its JSON is part of the stored format.
type payload struct {
	Text     string             `json:"text,omitempty"` // in WhatsApp's formatting
	Template *channels.Template `json:"template,omitempty"`
}

func (p payload) encode() []byte {
	encoded, _ := json.Marshal(p) // strings always encode
	return encoded
}

// Format turns Markdown into messages in WhatsApp's formatting.
func (*Number) Format(markdown string) [][]byte {
	var parts [][]byte
	for _, text := range markup.WhatsApp(markdown) {
		parts = append(parts, payload{Text: text}.encode())
	}
	return parts
}

var (
	templateName     = regexp.MustCompile(`^[a-z0-9_]+$`)
	templateLanguage = regexp.MustCompile(`^[a-z]{2,3}(_[A-Z]{2,3})?$`)
)

// FormatTemplate checks what can be checked without Meta. The parameters fill the template's body, each on one line.
func (*Number) FormatTemplate(t channels.Template) ([]byte, error) {
	refuse := func(why string) ([]byte, error) { return nil, fmt.Errorf("%w: %s", channels.ErrBadRequest, why) }
	switch {
	case !templateName.MatchString(t.Name):
		return refuse("a template's name is made of a to z, digits and underscores")
	case !templateLanguage.MatchString(t.Language):
		return refuse("a template's language is a code such as en or pt_BR")
	}
	given, units := t.Parameters, 0
	t.Parameters = nil
	for i, parameter := range given {
		if parameter = oneLine(parameter); parameter == "" {
			return refuse(fmt.Sprintf("the template's parameter %d is blank", i+1))
		}
		if units += markup.Units(parameter); units > maxTemplateBody {
			return refuse(fmt.Sprintf("the template's parameters are over %d characters in all", maxTemplateBody))
		}
		t.Parameters = append(t.Parameters, parameter)
	}
	return payload{Template: &t}.encode(), nil
}

// oneLine makes text fit to be a parameter, which may hold no line break, tab or long run of spaces.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// content is what a message holds, as the Graph API takes it. Type names the field that is set.
type content struct {
	Type     string    `json:"type"`
	Text     *text     `json:"text,omitempty"` // with no link preview, which would fetch whatever URL a model wrote
	Template *template `json:"template,omitempty"`
	Image    *upload   `json:"image,omitempty"`
	Document *upload   `json:"document,omitempty"`
}

type text struct {
	Body string `json:"body"`
}

type template struct {
	Name     string `json:"name"`
	Language struct {
		Code string `json:"code"`
	} `json:"language"`
	Components []component `json:"components,omitempty"`
}

type component struct {
	Type       string      `json:"type"`
	Parameters []parameter `json:"parameters"`
}

type parameter struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func templateContent(t channels.Template) content {
	filled := &template{Name: t.Name}
	filled.Language.Code = t.Language
	if len(t.Parameters) > 0 {
		body := component{Type: "body"}
		for _, words := range t.Parameters {
			body.Parameters = append(body.Parameters, parameter{Type: "text", Text: words})
		}
		filled.Components = []component{body}
	}
	return content{Type: "template", Template: filled}
}
