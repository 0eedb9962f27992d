package snapshot

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

// history returns n records of every kind, newest first.
func history(random *rand.Rand, n, conversations int) []ref {
	kinds := []Kind{Compaction, Requested, Checkpoint, Routine, kindNote, kindPin, kindUnpin}
	refs, now := make([]ref, n), time.Now().UTC().Format(idTime)
	for i := range refs {
		r := ref{counter: uint64(i + 1), kind: kinds[random.IntN(len(kinds))], id: now + "-" + strconv.Itoa(i), subject: noSubject}
		if r.kind.isSnapshot() {
			r.subject = strconv.Itoa(random.IntN(conversations))
		} else if r.kind == kindUnpin && i > 0 {
			r.subject = refs[random.IntN(i)].id
		}
		refs[i] = r
	}
	slices.Reverse(refs)
	return refs
}

func plainStore() *Store {
	opts := DefaultOptions()
	opts.Clock = Now
	return &Store{opts: opts}
}

func TestRetentionIsBounded(t *testing.T) {
	store := plainStore()
	kept, _ := store.retain(history(rand.New(rand.NewPCG(1, 1)), 50000, 5000))
	counts := make(map[Kind]int)
	conversations := make(map[string]bool)
	for _, r := range kept {
		if counts[r.kind]++; r.kind.isSnapshot() {
			conversations[r.subject] = true
		}
	}
	if len(conversations) != maxConversations || counts[kindNote] != MaxNotes || counts[kindUnpin] != maxUnpins || counts[Compaction] > maxConversations {
		t.Errorf("kept %v of %d conversations", counts, len(conversations))
	}
}

// Machines prune what they have before they merge. That must come to the same as pruning the whole.
func TestRetentionAgreesWhateverTheOrderOfMerging(t *testing.T) {
	store, random := plainStore(), rand.New(rand.NewPCG(2, 2))
	for range 200 {
		all := history(random, 150, 6)
		var parts [2][]ref
		for _, r := range all {
			side := random.IntN(2)
			parts[side] = append(parts[side], r)
		}
		first, _ := store.retain(parts[0])
		second, _ := store.retain(parts[1])
		merged, _ := store.retain(slices.SortedFunc(slices.Values(slices.Concat(first, second)), newestFirst))
		if whole, _ := store.retain(all); !slices.Equal(merged, whole) {
			t.Fatalf("merged %v\nwhole %v", merged, whole)
		}
	}
}
