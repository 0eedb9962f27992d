package natsio

import (
	"slices"
	"strconv"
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
	// outbox takes whole messages for such a client, which knows the subscription by its id. It is nil for one
	// that only the server can serve, such as that of a queue group.
	outbox chan<- []byte
	id     string
}

// add notes a subscription until remove is called.
func (s *shortcuts) add(sub *interest) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subs = append(s.subs, sub)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.subs = slices.DeleteFunc(s.subs, func(other *interest) bool { return other == sub })
	}
}

// wanted reports whether a subject has a subscription.
func (s *shortcuts) wanted(subject string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.subs, func(sub *interest) bool { return sub.matches(subject) })
}

// send hands a message to the subject's subscribers, and drops it for one that is far behind. It returns false,
// having done nothing, if one of them needs the server.
func (s *shortcuts) send(subject string, data []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if slices.ContainsFunc(s.subs, func(sub *interest) bool { return sub.outbox == nil && sub.matches(subject) }) {
		return false
	}
	for _, sub := range s.subs {
		if sub.outbox != nil && sub.matches(subject) {
			select {
			case sub.outbox <- slices.Concat([]byte("MSG "+subject+" "+sub.id+" "+strconv.Itoa(len(data))+lineBreak), data, []byte(lineBreak)):
			default:
			}
		}
	}
	return true
}

func (i *interest) matches(subject string) bool {
	return i.subject == subject || i.handle == nil && server.SubjectsCollide(i.subject, subject)
}

// find returns the handler of a subject's only subscription, if that is this process's.
func (s *shortcuts) find(subject string) (handle nats.MsgHandler) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, sub := range s.subs {
		if !sub.matches(subject) {
			continue
		} else if sub.handle == nil || handle != nil {
			return nil
		}
		handle = sub.handle
	}
	return handle
}
