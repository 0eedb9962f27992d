// Package lobby bounds a server's connections that have yet to sign in.
package lobby

import (
	"net"
	"slices"
	"sync"
)

// Size is how many connections may wait.
const Size = 256

// Lobby holds the connections that have not signed in. The oldest is closed to make room for the newest,
// so that slow clients can neither fill the memory nor keep others out. The zero value is ready, and
// safe for concurrent use.
type Lobby struct {
	mu    sync.Mutex
	conns []net.Conn // oldest first
}

// Enter takes a new connection.
func (l *Lobby) Enter(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conns = append(l.conns, conn); len(l.conns) > Size {
		l.conns[0].Close()
		l.conns = slices.Delete(l.conns, 0, 1)
	}
}

// Leave forgets a connection that has signed in or ended.
func (l *Lobby) Leave(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = slices.DeleteFunc(l.conns, func(c net.Conn) bool { return c == conn })
}
