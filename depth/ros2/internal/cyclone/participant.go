package cyclone

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// MaxMessage is the longest message in bytes: a coloured cloud of 1920x1080.
const MaxMessage = 64 << 20

// QoS is what a reader must match of a writer.
type QoS struct {
	Reliable bool
	Latched  bool // transient local
}

// Writer is a publisher of some other participant. Its names are DDS's.
type Writer struct {
	Topic, Type string
	QoS
}

// Participant is a member of a domain that only reads. It is for one goroutine at a time.
type Participant struct {
	// Writers are those that are alive, by handle, as of the last call of Discover.
	Writers map[uint64]Writer

	lib                        *Library
	domain, self, waitset      entity
	participants, publications entity // readers of the built-in topics
	seen                       map[uint64]bool
	topics                     map[[2]string]entity // by name and type
}

// Join enters a domain, with a configuration in the form of CYCLONEDDS_URI. A process can be in each domain once.
func (l *Library) Join(domain uint32, config string) (*Participant, error) {
	p := &Participant{lib: l, Writers: map[uint64]Writer{}, seen: map[uint64]bool{}, topics: map[[2]string]entity{}}
	if p.domain = l.createDomain(domain, config); p.domain < 0 {
		return nil, l.failure("joining the domain", p.domain)
	}
	// After a failure, the next calls get a negative handle, which they refuse.
	p.self = l.createParticipant(domain, 0, 0)
	p.waitset = l.createWaitset(p.self)
	p.participants, p.publications = l.createReader(p.self, builtinParticipants, 0, 0), l.createReader(p.self, builtinPublications, 0, 0)
	if result := min(p.watch(p.participants), p.watch(p.publications)); result < 0 {
		p.Close()
		return nil, l.failure("making a participant", result)
	}
	return p, nil
}

func (l *Library) failure(doing string, result entity) error {
	return fmt.Errorf("%s: %s", doing, l.errorText(result))
}

func (p *Participant) watch(reader entity) entity {
	return p.lib.attach(p.waitset, p.lib.createCondition(reader, anyState), 0)
}

// Close leaves the domain, and ends the library's threads and all readers.
func (p *Participant) Close() { p.lib.remove(p.domain) }

// Wait returns when there is something to discover or to take, or else after the timeout.
func (p *Participant) Wait(timeout time.Duration) { p.lib.wait(p.waitset, 0, 0, timeout.Nanoseconds()) }

// Others returns how many other participants are alive.
func (p *Participant) Others() int { return max(len(p.seen)-1, 0) }

// Discover takes the news of participants and writers, and reports whether there was any.
func (p *Participant) Discover() (changed bool) {
	for _, reader := range [...]entity{p.participants, p.publications} {
		for {
			var (
				sample *endpoint // of a participant, only its info is read
				info   sampleInfo
			)
			if p.lib.take(reader, &sample, &info, 1, 1) < 1 {
				break
			}
			switch changed = true; {
			case info.instanceState != alive:
				delete(p.seen, info.instance)
				delete(p.Writers, info.instance)
			case reader == p.participants:
				p.seen[info.instance] = true
			case info.valid:
				p.Writers[info.instance] = p.lib.writer(sample)
			}
			p.lib.returnLoan(reader, &sample, 1)
		}
	}
	return changed
}

func (l *Library) writer(e *endpoint) Writer {
	reliability, durability := int32(reliable), int32(0) // a writer's defaults
	l.getReliability(e.qos, &reliability, new(int64))
	l.getDurability(e.qos, &durability)
	return Writer{unix.BytePtrToString(e.topic), unix.BytePtrToString(e.typeName), QoS{reliability == reliable, durability >= transientLocal}}
}

// Reader keeps a topic's newest messages until they are taken.
type Reader struct {
	lib    *Library
	reader entity
}

// Subscribe returns a reader that matches a writer, and keeps so many messages.
func (p *Participant) Subscribe(w Writer, depth int) (*Reader, error) {
	l := p.lib
	qos := l.createQoS()
	defer l.deleteQoS(qos)
	l.setHistory(qos, keepLast, int32(depth))
	if w.Reliable {
		l.setReliability(qos, reliable, 0)
	}
	if w.Latched {
		l.setDurability(qos, transientLocal)
	}
	r := &Reader{l, l.createReader(p.self, p.topic(w.Topic, w.Type), qos, 0)}
	if result := min(r.reader, p.watch(r.reader)); result < 0 {
		r.Close()
		return nil, l.failure("subscribing", result)
	}
	return r, nil
}

// topic describes every type as one octet. That is all that the library then checks, and it hands on the whole message.
func (p *Participant) topic(name, typeName string) entity {
	const octetAtOffset, end = 0x01010000, 0
	key := [2]string{name, typeName}
	if p.topics[key] <= 0 {
		ops := []uint32{octetAtOffset, 0, end}
		descriptor := &topicDescriptor{size: 1, align: 1, typeName: &append([]byte(typeName), 0)[0], opCount: 2, ops: &ops[0], meta: new(byte)}
		p.topics[key] = p.lib.createTopic(p.self, descriptor, name, 0, 0)
		runtime.KeepAlive(descriptor)
	}
	return p.topics[key]
}

// Sample is one message.
type Sample struct {
	Data    []byte    // serialised; empty if it is beyond [MaxMessage]
	Writer  uint64    // its key in [Participant.Writers]
	Written time.Time // on the writer's clock
}

// Take fills s with the oldest waiting message, reusing its memory, or returns false.
func (r *Reader) Take(s *Sample) bool {
	var (
		sample pointer
		info   sampleInfo
	)
	for r.lib.takeSerialised(r.reader, &sample, 1, &info, anyState) > 0 {
		if s.Data = s.Data[:0]; info.valid { // the others tell of a writer that has gone
			if size := int(r.lib.sampleSize(sample)); size > 0 && size <= MaxMessage {
				s.Data = slices.Grow(s.Data, size)[:size]
				r.lib.copySample(sample, 0, uintptr(size), &s.Data[0])
			}
			s.Writer, s.Written = info.publication, time.Unix(0, info.written)
		}
		if r.lib.releaseSample(sample); info.valid {
			return true
		}
	}
	return false
}

// Close ends the subscription.
func (r *Reader) Close() { r.lib.remove(r.reader) }
