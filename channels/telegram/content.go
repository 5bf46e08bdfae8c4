package telegram

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"switchboard/channels"
)

// content is what a message shows, as far as agents can read it.
type content struct {
	Text      string `json:"text"`
	Caption   string `json:"caption"`
	Photo     []file `json:"photo"` // one picture, from its smallest size to its largest
	Voice     *file  `json:"voice"`
	Audio     *file  `json:"audio"`
	Document  *file  `json:"document"`
	Animation *file  `json:"animation"` // which is given as a Document too
	Location  *point `json:"location"`
	Venue     *struct {
		Location point  `json:"location"`
		Title    string `json:"title"`
		Address  string `json:"address"`
	} `json:"venue"`
	Contact *struct {
		party
		Phone string `json:"phone_number"`
		User  int64  `json:"user_id"` // whose number Telegram knows it to be
	} `json:"contact"`
}

type file struct {
	ID     string `json:"file_id"`
	Unique string `json:"file_unique_id"` // unlike the ID, the same each time
	Name   string `json:"file_name"`
	MIME   string `json:"mime_type"`
	Size   int64  `json:"file_size"`
}

type point struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

// words are a text, a caption, or the description of a place or a person.
func (c *content) words() string {
	switch {
	case c.Venue != nil:
		return channels.Location(c.Venue.Location.Latitude, c.Venue.Location.Longitude, c.Venue.Title, c.Venue.Address)
	case c.Location != nil:
		return channels.Location(c.Location.Latitude, c.Location.Longitude, "", "")
	case c.Contact != nil:
		return channels.ContactCard(c.Contact.name(), c.Contact.Phone)
	}
	return cmp.Or(c.Text, c.Caption)
}

// attachment is the file that agents can read, if there is one, and a name for its bytes that an edit leaves alone.
func (c *content) attachment() (attachment *channels.Attachment, unique string) {
	var f file
	var medium channels.Medium
	switch {
	case len(c.Photo) > 0:
		f, medium = c.Photo[len(c.Photo)-1], channels.Photo
		f.MIME = "image/jpeg"
	case c.Voice != nil:
		f, medium = *c.Voice, channels.Voice
		f.MIME = cmp.Or(f.MIME, "audio/ogg")
	case c.Audio != nil:
		f, medium = *c.Audio, channels.Voice
	case c.Document != nil && c.Animation == nil:
		f, medium = *c.Document, mediumOf(c.Document.MIME)
	}
	if f.ID == "" {
		return nil, ""
	}
	return &channels.Attachment{Medium: medium, Name: f.Name, MIME: f.MIME, Size: f.Size, Ref: []byte(f.ID)}, f.Unique
}

// mediumOf sees through a picture or a recording that is sent as a file.
func mediumOf(mime string) channels.Medium {
	switch {
	case mime == "image/jpeg", mime == "image/png", mime == "image/webp":
		return channels.Photo
	case strings.HasPrefix(mime, "audio/"):
		return channels.Voice
	}
	return channels.Document
}

// summary is the content in words alone, for where its file is not read.
func (c *content) summary() string {
	if attachment, _ := c.attachment(); attachment != nil {
		return labelled(string(attachment.Medium), c.words())
	}
	return c.words()
}

func labelled(medium, caption string) string { return strings.TrimSpace("[" + medium + "] " + caption) }

// contents are the members that hold what a customer sent. Where Telegram sets two, the more exact is first.
var contents = []string{
	"animation", "live_photo", "venue", "audio", "checklist", "contact", "dice", "document", "game", "giveaway", "invoice",
	"location", "paid_media", "photo", "poll", "rich_message", "sticker", "story", "video", "video_note", "voice",
}

// services are how the members of service messages begin. Those tell of an event, and await no answer.
var services = []string{
	"boost_added", "chat_", "checklist_tasks_", "connected_website", "delete_chat_", "direct_message_price_", "forum_topic_",
	"general_forum_topic_", "gift", "giveaway_", "group_chat_created", "left_chat_", "managed_bot_", "message_auto_delete_", "new_chat_",
	"paid_message_price_", "passport_data", "pinned_message", "poll_option_", "proximity_alert_", "refunded_payment",
	"successful_payment", "suggested_post_", "supergroup_chat_created", "unique_gift", "user_shared", "users_shared", "video_chat_",
	"web_app_data", "write_access_allowed",
}

// nameContent says what a message that cannot be read holds, and whether a customer sent it.
// What it has never heard of counts as sent: a needless answer is better than silence.
func nameContent(message json.RawMessage) (name string, sent bool) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(message, &members) // it is an object, since it named a chat
	for _, content := range contents {
		if members[content] != nil {
			return strings.ReplaceAll(content, "_", " "), true
		}
	}
	for member := range members {
		if slices.ContainsFunc(services, func(service string) bool { return strings.HasPrefix(member, service) }) {
			return "", false
		}
	}
	return "unknown content", true
}
