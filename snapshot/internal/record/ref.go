package record

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// A Ref says all that is needed to order, find, merge and prune a record without reading it. Its
// text is the record's file name and its entry in Redis's index, so a folder's listing is the index
// of the disk and can never disagree with it.
type Ref struct {
	Counter uint64
	Kind    Kind
	ID      string
	// Subject is what the record is about: a snapshot's conversation or a rule's project and words, as
	// digests, or the id that an unpin removes. The first two go on to name their writer: see [By].
	Subject string
}

func (r Ref) String() string {
	return strconv.FormatUint(r.Counter, 10) + "." + string(r.Kind) + "." + r.ID + "." + r.Subject
}

// ParseRef fails for what this version did not write, which is then neither read nor removed.
func ParseRef(text string) (r Ref, ok bool) {
	counter, rest, _ := strings.Cut(text, ".")
	kind, rest, _ := strings.Cut(rest, ".")
	r.Kind = Kind(kind)
	r.ID, r.Subject, _ = strings.Cut(rest, ".")
	number, err := strconv.ParseUint(counter, 10, 63)
	r.Counter = number
	known := r.Kind.IsSnapshot() || r.Kind == Pin || r.Kind == Unpin || r.Kind == Note || r.Kind == Rule
	return r, known && codec.IsName(r.ID) && codec.IsName(r.Subject) && err == nil && counter[0] != '0'
}

// NoSubject is the subject of a record that has none.
const NoSubject = "-"

// By returns the subject of a snapshot or a rule that one state folder writes. Counters are sure to
// order only what one writer saved, or had seen, so retention keeps each writer's last word.
func By(about, writer string) string { return about + "_" + writer }

// About returns the subject of a snapshot or a rule without its writer.
func (r Ref) About() string {
	about, _, _ := strings.Cut(r.Subject, "_")
	return about
}

// scope is the digest that a rule's subject begins with.
func (r Ref) scope() string { return r.Subject[:min(len(r.Subject), codec.DigestSize)] }

// Writer is empty for a snapshot of the first release's.
func (r Ref) Writer() string {
	_, writer, _ := strings.Cut(r.Subject, "_")
	return writer
}

// Target returns the id by which a pin, note or rule is unpinned. A rule's record adds to that a
// dash and digits of its own, since the rule may change.
func (r Ref) Target() string {
	if r.Kind == Rule {
		return r.ID[:max(strings.LastIndexByte(r.ID, '-'), 0)]
	}
	return r.ID
}

// NewestFirst orders records by their counters, then by their ids.
func NewestFirst(a, b Ref) int {
	if a.Counter != b.Counter {
		return cmp.Compare(b.Counter, a.Counter)
	}
	return strings.Compare(b.ID, a.ID)
}
