// Package oneshot sets the runtime up for a process that answers one hook. Much of such a process's time
// goes to page faults and waking threads, and a quarter of it to the libraries' initialisers, before main runs.
//
// This package is initialised before those only as long as it imports nothing that os does not.
package oneshot

import (
	"os"
	"runtime"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		runtime.GOMAXPROCS(1)      // waking a second core costs more than it can take over
		runtime.MemProfileRate = 0 // each sample would fault in pages of the symbol table
		useHugePages()
	}
}
