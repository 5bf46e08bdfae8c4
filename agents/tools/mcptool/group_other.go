//go:build !unix

package mcptool

import "os/exec"

// killAsGroup does nothing where there are no process groups: cancelling kills the child alone.
func killAsGroup(*exec.Cmd) {}
