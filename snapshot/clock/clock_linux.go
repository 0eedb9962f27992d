package clock

import (
	"os"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// uptime counts from boot, and goes on while the machine sleeps. The hot loop calls it, so the system call
// is a raw one: any other would wake Go's monitor thread, which then polls until the loop is idle.
func uptime() time.Duration {
	var since unix.Timespec
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, unix.CLOCK_BOOTTIME, uintptr(unsafe.Pointer(&since)), 0) // every Linux has this clock
	return time.Duration(since.Nano())
}

// bootID is empty where /proc is hidden.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	first, _, _ := strings.Cut(string(id), "-")
	return first
}
