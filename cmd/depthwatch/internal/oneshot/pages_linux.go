package oneshot

import (
	"syscall"
	"unsafe"
)

// step is in bytes: large enough that the allocator does not touch it, and small enough to come from
// the pages that the allocator has set aside for small objects.
var step = 40 << 10

// useHugePages asks for the heap's next megabytes in a huge page. It is for a short process that
// collects no garbage, and so pays one fault where it would pay 500.
func useHugePages() {
	const huge = 2 << 20
	// Memory that is never touched costs nothing, so the heap is moved on to the start of such a page.
	next := func() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, step)))) &^ (huge - 1) }
	first, page := next(), next()
	for page == first {
		page = next()
	}
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, page, 2*huge, syscall.MADV_HUGEPAGE) // a kernel may have none
}
