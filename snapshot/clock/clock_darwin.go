package clock

import (
	"strings"

	"golang.org/x/sys/unix"
)

// bootClock counts from boot, and goes on while the machine sleeps.
const bootClock = unix.CLOCK_MONOTONIC

// bootID is empty where a sandbox hides it.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	first, _, _ := strings.Cut(id, "-")
	return first
}
