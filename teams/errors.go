package teams

import (
	"fmt"
	"strings"

	"switchboard/configs"
)

// InvalidError means that a change was refused for what it says. Nothing has changed.
type InvalidError struct{ Problems []configs.Problem }

func (e *InvalidError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

func invalid(field, cause, fix string) error {
	return &InvalidError{[]configs.Problem{{Field: field, Cause: cause, Fix: fix}}}
}

// NotFoundError means that there is no such thing, or that it is another project's.
type NotFoundError struct{ What, ID string }

func (e *NotFoundError) Error() string { return fmt.Sprintf("there is no %s %q", e.What, e.ID) }

// ConflictError means that an ID is taken, or that someone else changed the thing first.
type ConflictError struct {
	ID       string
	Revision int64 // the one that it has now; 0 if the ID is taken
}

func (e *ConflictError) Error() string {
	if e.Revision == 0 {
		return fmt.Sprintf("the ID %q is taken; choose another", e.ID)
	}
	return fmt.Sprintf("%q was changed meanwhile, and is at revision %d; read it again and repeat the change", e.ID, e.Revision)
}

// InUseError means that something cannot be deleted while others name it.
type InUseError struct {
	ID    string
	Users []string // such as "team shop" and "channel site"
}

func (e *InUseError) Error() string {
	return fmt.Sprintf("%q is used by %s; remove it there first", e.ID, strings.Join(e.Users, ", "))
}
