package clock

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// uptime counts from boot, and goes on while the machine sleeps.
func uptime() time.Duration {
	var since unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &since) // every macOS has this clock
	return time.Duration(since.Nano())
}

// bootID is empty where a sandbox hides it.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	first, _, _ := strings.Cut(id, "-")
	return first
}
