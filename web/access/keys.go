package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"switchboard/audit"
	"switchboard/secrets"
	"switchboard/sessions"
)

const (
	keyKind   = "key"
	keyPrefix = "sb_" // then the ID, an underscore and the secret
)

// ErrNoKey means that there is no such key, or none that the caller may see.
var ErrNoKey = errors.New("no such key")

// Key is an API key, without its secret.
type Key struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Role      Role      `json:"role" enum:"run,operator,admin"`
	Project   string    `json:"project,omitempty"`
	Created   time.Time `json:"created"`
	CreatedBy string    `json:"created_by"`
	Revoked   time.Time `json:"revoked,omitzero" required:"false"`
}

// storedKey holds a hash, which is enough for a secret that is random and long.
type storedKey struct {
	Key
	Hash []byte `json:"hash"`
}

// Keys keeps API keys in the store, where every gateway reads them on each use.
type Keys struct{ Store audit.Store }

// Create makes a key, whose token is never shown again. A project's admin makes keys of that project alone.
func (ks Keys) Create(ctx context.Context, by Caller, name string, role Role, project string) (Key, secrets.Secret, error) {
	if by.Project != "" {
		project = by.Project
	}
	key := Key{ID: strings.ToLower(rand.Text()[:12]), Name: name, Role: role, Project: project, Created: time.Now().UTC(), CreatedBy: by.Name}
	token := keyPrefix + key.ID + "_" + rand.Text()
	hash := sha256.Sum256([]byte(token))
	return key, secrets.Secret(token), ks.write(ctx, by, "key.create", storedKey{key, hash[:]})
}

// Revoke ends a key, and any console sign-in that was made with it.
func (ks Keys) Revoke(ctx context.Context, by Caller, id string) error {
	key, err := ks.find(ctx, id)
	switch {
	case err != nil:
		return err
	case !by.Sees(key.Project):
		return ErrNoKey
	case !key.Revoked.IsZero():
		return nil
	}
	key.Revoked, key.Hash = time.Now().UTC(), nil
	return ks.write(ctx, by, "key.revoke", key)
}

// List reads the keys that a caller may see.
func (ks Keys) List(ctx context.Context, by Caller) ([]Key, error) {
	stored, err := ks.read(ctx, "")
	keys := []Key{}
	for _, key := range stored {
		if by.Sees(key.Project) {
			keys = append(keys, key.Key)
		}
	}
	return keys, err
}

func (ks Keys) find(ctx context.Context, id string) (storedKey, error) {
	if id == "" {
		return storedKey{}, ErrNoKey
	}
	found, err := ks.read(ctx, id)
	switch {
	case err != nil:
		return storedKey{}, err
	case len(found) == 0 || found[0].ID != id:
		return storedKey{}, ErrNoKey
	}
	return found[0], nil
}

func (ks Keys) read(ctx context.Context, prefix string) ([]storedKey, error) {
	documents, err := ks.Store.Read(ctx, sessions.Query{Kind: keyKind, Prefix: prefix})
	keys := make([]storedKey, len(documents))
	for i, d := range documents {
		err = errors.Join(err, json.Unmarshal(d.Body, &keys[i]))
	}
	return keys, err
}

func (ks Keys) write(ctx context.Context, by Caller, action string, key storedKey) error {
	body, err := json.Marshal(key)
	if err != nil {
		return err
	}
	return ks.Store.Write(ctx, sessions.Document{Kind: keyKind, Name: key.ID, Body: body},
		audit.Document(audit.Entry{Actor: by.Name, Project: key.Project, Action: action, Subject: key.ID, Detail: key.Name + " (" + string(key.Role) + ")"}))
}
