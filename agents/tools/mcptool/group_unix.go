//go:build unix

package mcptool

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes cancelling a command kill its descendants too.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
