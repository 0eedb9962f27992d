package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "TEST_ISOLATED"

// Isolated runs a top-level test's body in a network namespace that has only loopback. A Go
// program cannot move itself into one, so the test binary starts itself there. A pattern in only picks subtests.
func Isolated(t *testing.T, only string, body func(t *testing.T)) {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		if err := raiseLoopback(); err != nil {
			t.Fatal("raising loopback:", err)
		}
		body(t)
		return
	}
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$/"+only, "-test.v", "-test.parallel=2")
	inner.Env = append(os.Environ(), isolatedVariable+"=1")
	inner.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		inner.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		inner.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		inner.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	output, err := inner.CombinedOutput()
	if inner.ProcessState == nil {
		t.Skip("a network namespace cannot be made here:", err)
	}
	t.Logf("in the namespace:\n%s", output)
	if err != nil {
		t.Fail()
	} else if bytes.Contains(output, []byte("--- SKIP: "+t.Name()+" ")) {
		t.SkipNow()
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
