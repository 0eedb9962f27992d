package natsio

import (
	"slices"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// shortcuts knows who wants which subjects of the embedded server. It is safe for concurrent use.
type shortcuts struct {
	mu   sync.RWMutex
	subs []*interest
}

// An interest is a subscription.
type interest struct {
	subject string          // perhaps with wildcards
	handle  nats.MsgHandler // for several goroutines at once; nil for a client on the network
}

// add notes a subscription until remove is called.
func (s *shortcuts) add(subject string, handle nats.MsgHandler) (remove func()) {
	sub := &interest{subject, handle}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subs = append(s.subs, sub)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.subs = slices.DeleteFunc(s.subs, func(other *interest) bool { return other == sub })
	}
}

// find returns the handler of a subject's only subscription, if that is this process's.
func (s *shortcuts) find(subject string) (handle nats.MsgHandler) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, sub := range s.subs {
		if sub.handle == nil && server.SubjectsCollide(sub.subject, subject) || sub.subject == subject && handle != nil {
			return nil
		} else if sub.subject == subject {
			handle = sub.handle
		}
	}
	return handle
}
