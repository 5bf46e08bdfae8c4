package openaitest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"switchboard/agents"
)

var dataURL = regexp.MustCompile(`^data:(image/(?:jpeg|png|webp));base64,(.+)$`)

// setContent reads a string, or parts of the two types that the API has.
func (m *Message) setContent(raw json.RawMessage, textType, imageType string) error {
	if raw == nil || json.Unmarshal(raw, &m.Content) == nil {
		return nil
	}
	var parts []struct {
		Type, Text, Detail string
		Image              json.RawMessage `json:"image_url"`
	}
	if err := decodeStrictly(raw, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		switch {
		case part.Type == textType && part.Text != "":
			m.Content += part.Text
		case part.Type == imageType && m.Role == "user":
			if err := m.addImage(part.Image, imageType); err != nil {
				return err
			}
		default:
			return fmt.Errorf("a %s part is empty, or out of place in a %s message", part.Type, m.Role)
		}
	}
	return nil
}

func (m *Message) addImage(raw json.RawMessage, imageType string) error {
	var image struct{ URL string }
	if imageType == "image_url" {
		_ = json.Unmarshal(raw, &image) // anything else is no data URL
	} else {
		_ = json.Unmarshal(raw, &image.URL)
	}
	found := dataURL.FindStringSubmatch(image.URL)
	if found == nil {
		return errors.New("an image is no data URL of a JPEG, PNG or WebP")
	}
	data, err := base64.StdEncoding.DecodeString(found[2])
	m.Images = append(m.Images, agents.Image{MIME: found[1], Data: data})
	return err
}
