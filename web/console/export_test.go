package console

import "switchboard/web/access"

// Roles is the least role for each page, by its pattern.
func Roles() map[string]access.Role {
	roles := map[string]access.Role{}
	for _, p := range pages() {
		roles[Path+p.path] = p.role
	}
	return roles
}
