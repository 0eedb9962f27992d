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
	Subject string // a snapshot's conversation, as a digest, or the id that an unpin removes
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
	known := r.Kind.IsSnapshot() || r.Kind == Pin || r.Kind == Unpin || r.Kind == Note
	return r, known && codec.IsName(r.ID) && codec.IsName(r.Subject) && err == nil && counter[0] != '0'
}

// NoSubject is the subject of a record that has none.
const NoSubject = "-"

// NewestFirst orders records by their counters, then by their ids.
func NewestFirst(a, b Ref) int {
	if a.Counter != b.Counter {
		return cmp.Compare(b.Counter, a.Counter)
	}
	return strings.Compare(b.ID, a.ID)
}
