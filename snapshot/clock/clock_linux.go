package clock

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// bootClock counts from boot, and goes on while the machine sleeps.
const bootClock = unix.CLOCK_BOOTTIME

// bootID is empty where /proc is hidden.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	first, _, _ := strings.Cut(string(id), "-")
	return first
}
