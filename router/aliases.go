package router

import (
	"cmp"
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"switchboard/conversation"
	"switchboard/sessions"
)

// aliases leads a person's several addresses to one session. Each name is set once, so it can be cached for good:
//
//	alias:ADDRESS  the session of an address
//	owner:ADDRESS  the lasting address that was first seen with a phone number
//	twin:SESSION   a session that the same person had before their addresses were known to be one's
type aliases struct {
	store sessions.Store
	cache *lru.Cache[[2]sessions.ID, sessions.ID]
}

func newAliases(store sessions.Store) *aliases {
	cache, _ := lru.New[[2]sessions.ID, sessions.ID](16_384) // fails only for a size below 1
	return &aliases{store: store, cache: cache}
}

func (as *aliases) resolve(ctx context.Context, c conversation.Contact) (sessions.ID, error) {
	addresses := [2]sessions.ID{sessions.IDOf(c.Address)}
	if !c.Aliased {
		return addresses[0], nil
	}
	if c.Alias != "" && c.Alias != c.Chat {
		c.Chat = c.Alias
		addresses[1] = sessions.IDOf(c.Address)
	}
	if id, ok := as.cache.Get(addresses); ok {
		return id, nil
	}
	names := names{ctx: ctx, store: as.store}
	id := names.link(addresses[0], addresses[1])
	if names.err == nil {
		as.cache.Add(addresses, id)
	}
	return id, names.err
}

// names is a run of calls to the store that ends at the first error.
type names struct {
	ctx   context.Context
	store sessions.Store
	err   error
}

func (n *names) link(lasting, other sessions.ID) sessions.ID {
	// A number that has passed to someone else must not lead them into its last owner's session.
	if other == "" || n.remember("owner:", other, lasting) != lasting {
		return n.remember("alias:", lasting, lasting)
	}
	id := n.remember("alias:", lasting, cmp.Or(n.recall("alias:", other), lasting))
	if twin := n.remember("alias:", other, id); twin != id {
		n.remember("twin:", id, twin)
		n.remember("twin:", twin, id)
	}
	return id
}

func (n *names) remember(kind string, name, value sessions.ID) sessions.ID {
	var kept string
	if n.err == nil {
		kept, n.err = n.store.Remember(n.ctx, kind+string(name), string(value))
	}
	return sessions.ID(kept)
}

func (n *names) recall(kind string, name sessions.ID) sessions.ID {
	var kept string
	if n.err == nil {
		kept, n.err = n.store.Recall(n.ctx, kind+string(name))
	}
	return sessions.ID(kept)
}

// twin is the other session of the same person, or "".
func (as *aliases) twin(ctx context.Context, id sessions.ID) (sessions.ID, error) {
	twin, err := as.store.Recall(ctx, "twin:"+string(id))
	return sessions.ID(twin), err
}
