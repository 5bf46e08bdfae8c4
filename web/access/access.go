// Package access decides who is calling, and what they may do: the admin token, API keys, and the console's cookie.
package access

import (
	"context"
	"slices"
)

// Role is what a key may do. Each includes the ones before it.
type Role string

// The roles.
const (
	Run      Role = "run"      // run agents and teams
	Operator Role = "operator" // read, reply, take over, approve, reassign, forget
	Admin    Role = "admin"    // edit, kill, delete, erase, keys
)

// Roles lists the roles, from the least.
func Roles() []Role { return []Role{Run, Operator, Admin} }

// Caller is whoever holds a credential. The zero value may do nothing.
type Caller struct {
	ID      string // the key's, or adminID
	Name    string
	Role    Role
	Project string // if set, the only one whose things they see
}

// adminID is the ID of whoever has the admin token.
const adminID = "admin"

// May reports whether the caller has a role, or a higher one.
func (c Caller) May(needed Role) bool {
	rank := slices.Index(Roles(), needed)
	return rank >= 0 && slices.Index(Roles(), c.Role) >= rank
}

// Sees reports whether the things of a project are the caller's to see.
func (c Caller) Sees(project string) bool {
	return c.Role != "" && (c.Project == "" || c.Project == project)
}

type callerKey struct{}

// With notes who a request is from.
func With(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// From is who a request is from.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
