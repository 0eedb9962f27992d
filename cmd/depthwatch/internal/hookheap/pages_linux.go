package hookheap

import (
	"syscall"
	"unsafe"
)

// useHugePages asks for the heap's next megabytes in huge pages. It is for a short process that
// collects no garbage, and so pays one fault where it would pay 500.
func useHugePages() {
	const (
		huge = 2 << 20
		step = 128 << 10 // too large for a stack
	)
	// Memory that is never touched costs nothing, so the heap is moved on to the start of such a page.
	next := func() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, step)))) &^ (huge - 1) }
	first, page := next(), next()
	for page == first {
		page = next()
	}
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, page, 2*huge, syscall.MADV_HUGEPAGE) // a kernel may have none
}
