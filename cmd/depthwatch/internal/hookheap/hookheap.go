// Package hookheap sets the heap up for a process that answers one hook.
//
// Much of what a hook allocates goes to the libraries' initialisers, before main runs. This package is
// initialised before them only as long as it imports nothing that os does not.
package hookheap

import (
	"os"
	"runtime"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		runtime.MemProfileRate = 0 // each sample would fault in pages of the symbol table
		useHugePages()
	}
}
