package whatsapp_test

import (
	"bytes"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"go.mau.fi/libsignal/ecc"
	"go.mau.fi/libsignal/groups"
	"go.mau.fi/libsignal/keys/identity"
	"go.mau.fi/libsignal/keys/prekey"
	"go.mau.fi/libsignal/protocol"
	"go.mau.fi/libsignal/session"
	"go.mau.fi/libsignal/util/optional"
	waBinary "go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waAdv"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
	"google.golang.org/protobuf/proto"
)

type person struct {
	name       string
	phone, lid types.JID
}

func newPerson(name, phone, lid string) person {
	return person{name, types.NewJID(phone, types.DefaultUserServer), types.NewJID(lid, types.HiddenUserServer)}
}

var (
	shop  = newPerson("Shop", "34600000001", "900000000001")
	ana   = newPerson("Ana", "34600000002", "900000000002")
	ben   = newPerson("Ben", "34600000003", "900000000003")
	group = types.NewJID("120363000000000001", types.GroupServer)
)

func onDevice(jid types.JID, device uint16) types.JID {
	jid.Device = device
	return jid
}

// enrol stores a device as one of a person's.
func (f *fixture) enrol(device *store.Device, of person, number uint16) {
	device.ID, device.LID = new(onDevice(of.phone, number)), onDevice(of.lid, number)
	device.Account = &waAdv.ADVSignedDeviceIdentity{
		Details: []byte{1}, AccountSignature: make([]byte, 64), AccountSignatureKey: make([]byte, 32), DeviceSignature: make([]byte, 64),
	}
	require.NoError(f, device.Save(f.Context()))
}

// phone is the Signal state of whoever writes from an address.
func (f *fixture) phone(of types.JID) *store.Device {
	if f.phones[of] != nil {
		return f.phones[of]
	}
	device, ours := f.phoneStore.NewDevice(), f.latest().client.Store
	f.enrol(device, newPerson("", strconv.Itoa(len(f.phones)+1), "1"), 0)
	bundle := prekey.NewBundle(ours.RegistrationID, uint32(ours.ID.Device), optional.NewEmptyUint32(), ours.SignedPreKey.KeyID, nil,
		ecc.NewDjbECPublicKey(*ours.SignedPreKey.Pub), *ours.SignedPreKey.Signature, identity.NewKey(ecc.NewDjbECPublicKey(*ours.IdentityKey.Pub)))
	require.NoError(f, sessionOf(device).ProcessBundle(f.Context(), bundle))
	f.phones[of] = device
	return device
}

func sessionOf(device *store.Device) *session.Builder {
	return session.NewBuilderFromSignal(device, shop.lid.SignalAddress(), store.SignalProtobufSerializer)
}

func (f *fixture) padded(message *waE2E.Message) []byte {
	plain, err := proto.Marshal(message)
	require.NoError(f, err)
	return append(plain, bytes.Repeat([]byte{3}, 3)...)
}

func (f *fixture) encrypt(sender types.JID, message *waE2E.Message) waBinary.Node {
	cipher := session.NewCipher(sessionOf(f.phone(sender)), shop.lid.SignalAddress())
	encrypted, err := cipher.Encrypt(f.Context(), f.padded(message))
	require.NoError(f, err)
	return waBinary.Node{Tag: "enc", Attrs: waBinary.Attrs{"v": "2", "type": "pkmsg"}, Content: encrypted.Serialize()}
}

// stanza is a message node with a fresh ID and the present time, unless attrs has others.
func (f *fixture) stanza(attrs waBinary.Attrs, children ...waBinary.Node) *waBinary.Node {
	f.stanzas++
	all := waBinary.Attrs{"id": fmt.Sprint("M", f.stanzas), "t": ago(0)}
	maps.Copy(all, attrs)
	return &waBinary.Node{Tag: "message", Attrs: all, Content: children}
}

func ago(age time.Duration) string { return strconv.FormatInt(time.Now().Add(-age).Unix(), 10) }

// raw is a message with just the given addresses.
func (f *fixture) raw(attrs waBinary.Attrs, message *waE2E.Message) *waBinary.Node {
	sender, ok := attrs["participant"].(types.JID)
	if !ok {
		sender = attrs["from"].(types.JID)
	}
	return f.stanza(attrs, f.encrypt(sender, message))
}

// from is a private message, in the usual form: by LID, with the phone number beside it.
func (f *fixture) from(p person, message *waE2E.Message) *waBinary.Node {
	return f.raw(waBinary.Attrs{"from": p.lid, "sender_pn": p.phone, "notify": p.name}, message)
}

// fromOwner is the copy that we get of what the owner's phone sent.
func (f *fixture) fromOwner(to person, message *waE2E.Message) *waBinary.Node {
	return f.raw(waBinary.Attrs{"from": shop.lid, "recipient": to.lid, "peer_recipient_pn": to.phone, "notify": shop.name},
		&waE2E.Message{DeviceSentMessage: &waE2E.DeviceSentMessage{DestinationJID: new(to.lid.String()), Message: message}})
}

// inGroup is a group message under a sender key, which comes in the same stanza.
func (f *fixture) inGroup(p person, message *waE2E.Message) *waBinary.Node {
	device, name := f.phone(p.lid), protocol.NewSenderKeyName(group.String(), p.lid.SignalAddress())
	builder := groups.NewGroupSessionBuilder(device, store.SignalProtobufSerializer)
	key, err := builder.Create(f.Context(), name)
	require.NoError(f, err)
	encrypted, err := groups.NewGroupCipher(builder, name, device).Encrypt(f.Context(), f.padded(message))
	require.NoError(f, err)
	return f.stanza(waBinary.Attrs{"from": group, "participant": p.lid, "participant_pn": p.phone, "addressing_mode": "lid", "notify": p.name},
		f.encrypt(p.lid, &waE2E.Message{SenderKeyDistributionMessage: &waE2E.SenderKeyDistributionMessage{
			GroupID: new(group.String()), AxolotlSenderKeyDistributionMessage: key.Serialize(),
		}}),
		waBinary.Node{Tag: "enc", Attrs: waBinary.Attrs{"v": "2", "type": "skmsg"}, Content: encrypted.SignedSerialize()})
}

func with(node *waBinary.Node, attribute, value string) *waBinary.Node {
	node.Attrs[attribute] = value
	return node
}

// deliver runs a stanza through whatsmeow, and says whether it was acknowledged. With no socket, the attempt shows in the log.
func (f *fixture) deliver(node *waBinary.Node) (acknowledged bool) {
	receipts := func() int { return strings.Count(f.log.String(), "Failed to send receipt") }
	before, socket := receipts(), f.latest()
	socket.internals().HandleEncryptedMessage(socket.ctx, node)
	if f.fakeClock {
		pass(100 * time.Millisecond) // whatsmeow's background writes take turns by SQLite's timer
	}
	return receipts() > before
}

func text(words string) *waE2E.Message { return &waE2E.Message{Conversation: &words} }

func textAbout(words string, about *waE2E.ContextInfo) *waE2E.Message {
	return &waE2E.Message{ExtendedTextMessage: &waE2E.ExtendedTextMessage{Text: &words, ContextInfo: about}}
}
