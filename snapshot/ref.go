package snapshot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A ref says all that is needed to order, find, merge and prune a record without reading it. Its
// text is the record's file name and its entry in Redis's index, so a folder's listing is the index
// of the disk and can never disagree with it.
type ref struct {
	counter uint64
	kind    Kind
	id      string
	subject string // a snapshot's conversation, as a digest, or the id that an unpin removes
}

func (r ref) String() string {
	return strconv.FormatUint(r.counter, 10) + "." + string(r.kind) + "." + r.id + "." + r.subject
}

// parseRef fails for what this version did not write, which is then neither read nor removed.
func parseRef(text string) (r ref, ok bool) {
	counter, rest, _ := strings.Cut(text, ".")
	kind, rest, _ := strings.Cut(rest, ".")
	r.kind = Kind(kind)
	r.id, r.subject, _ = strings.Cut(rest, ".")
	number, err := strconv.ParseUint(counter, 10, 63)
	r.counter = number
	known := r.kind.isSnapshot() || r.kind == kindPin || r.kind == kindUnpin || r.kind == kindNote
	return r, known && isName(r.id) && isName(r.subject) && err == nil && counter[0] != '0'
}

// noSubject is the subject of a record that has none.
const noSubject = "-"

func newestFirst(a, b ref) int {
	if a.counter != b.counter {
		return cmp.Compare(b.counter, a.counter)
	}
	return strings.Compare(b.id, a.id)
}

func (s *Store) recordPath(r ref) string { return s.path(recordsDir, r.String()+".json") }

// localRefs lists the records on disk, newest first. The caller must not change the list.
func (s *Store) localRefs() ([]ref, error) {
	if listed := s.listing.Load(); listed != nil {
		return *listed, nil
	}
	names, err := readDir(s.path(recordsDir))
	if err != nil {
		return nil, err
	}
	refs := make([]ref, 0, len(names))
	for _, name := range names {
		if name, ok := strings.CutSuffix(name, ".json"); ok {
			if r, ok := parseRef(name); ok {
				refs = append(refs, r)
			}
		}
	}
	slices.SortFunc(refs, newestFirst)
	s.listed(refs)
	return refs, nil
}

// listed saves a one-shot store from listing the folder again, until it changes the folder itself.
func (s *Store) listed(refs []ref) {
	if s.opts.OneShot {
		s.listing.Store(&refs)
	}
}
