package record

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// history returns n records of every kind, newest first.
func history(random *rand.Rand, n, conversations int) []Ref {
	kinds := []Kind{Compaction, Requested, Checkpoint, Routine, Note, Pin, Unpin}
	refs, now := make([]Ref, n), time.Now().UTC().Format(IDTime)
	for i := range refs {
		r := Ref{Counter: uint64(i + 1), Kind: kinds[random.IntN(len(kinds))], ID: now + "-" + strconv.Itoa(i), Subject: NoSubject}
		if r.Kind.IsSnapshot() {
			r.Subject = strconv.Itoa(random.IntN(conversations))
		} else if r.Kind == Unpin && i > 0 {
			r.Subject = refs[random.IntN(i)].ID
		}
		refs[i] = r
	}
	slices.Reverse(refs)
	return refs
}

func TestRetentionIsBounded(t *testing.T) {
	retention := Retention{Window: 5, Idle: 90 * 24 * time.Hour, Now: clock.Now}
	kept, _ := retention.Retain(history(rand.New(rand.NewPCG(1, 1)), 50000, 5000))
	counts := make(map[Kind]int)
	conversations := make(map[string]bool)
	for _, r := range kept {
		if counts[r.Kind]++; r.Kind.IsSnapshot() {
			conversations[r.Subject] = true
		}
	}
	if len(conversations) != maxConversations || counts[Note] != MaxNotes || counts[Unpin] != maxUnpins || counts[Compaction] > maxConversations {
		t.Errorf("kept %v of %d conversations", counts, len(conversations))
	}
}

// Machines prune what they have before they merge. That must come to the same as pruning the whole.
func TestRetentionAgreesWhateverTheOrderOfMerging(t *testing.T) {
	retention, random := Retention{Window: 5, Idle: 90 * 24 * time.Hour, Now: clock.Now}, rand.New(rand.NewPCG(2, 2))
	for range 200 {
		all := history(random, 150, 6)
		var parts [2][]Ref
		for _, r := range all {
			side := random.IntN(2)
			parts[side] = append(parts[side], r)
		}
		first, _ := retention.Retain(parts[0])
		second, _ := retention.Retain(parts[1])
		merged, _ := retention.Retain(slices.SortedFunc(slices.Values(slices.Concat(first, second)), NewestFirst))
		if whole, _ := retention.Retain(all); !slices.Equal(merged, whole) {
			t.Fatalf("merged %v\nwhole %v", merged, whole)
		}
	}
}

func FuzzParseRef(f *testing.F) {
	for _, seed := range []string{"7.compaction.20270102T104107Z-5f3a9c01.-", "1.unpin.u-1.r-2", "1.pin.../../x.-", "01.pin.a.b", "1.pin.a.b/c", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, ok := ParseRef(text); ok && (r.String() != text || filepath.Base(text) != text) {
			t.Errorf("%q was read as %q", text, r)
		}
	})
}
