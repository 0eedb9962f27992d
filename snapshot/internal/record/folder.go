package record

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/sjson"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

const recordsDir = "records"

// Folder holds an entity's records on disk. It is safe for concurrent use, also across processes.
type Folder struct {
	Disk disk.Folder
	Retention
	// ListOnce is for a process that answers one request: the folder is listed again only after a change of its own.
	ListOnce bool

	listing atomic.Pointer[[]Ref]
}

// Path returns where a record is kept.
func (f *Folder) Path(r Ref) string { return f.Disk.Path(recordsDir, r.String()+".json") }

// Refs lists the records on disk, newest first. The caller must not change the list.
func (f *Folder) Refs() ([]Ref, error) {
	if listed := f.listing.Load(); listed != nil {
		return *listed, nil
	}
	names, err := disk.ReadDir(f.Disk.Path(recordsDir))
	if err != nil {
		return nil, err
	}
	refs := make([]Ref, 0, len(names))
	for _, name := range names {
		if name, ok := strings.CutSuffix(name, ".json"); ok {
			if r, ok := ParseRef(name); ok {
				refs = append(refs, r)
			}
		}
	}
	slices.SortFunc(refs, NewestFirst)
	f.listed(refs)
	return refs, nil
}

// listed saves listing the folder again, where that is allowed.
func (f *Folder) listed(refs []Ref) {
	if f.ListOnce {
		f.listing.Store(&refs)
	}
}

// Relist makes the next listing a new one.
func (f *Folder) Relist() { f.listing.Store(nil) }

// Has reports whether a record is on disk.
func (f *Folder) Has(r Ref) bool {
	_, err := os.Stat(f.Path(r))
	return err == nil
}

// Write stores a record that was saved at a moment of this machine'f.
func (f *Folder) Write(r Ref, data []byte, saved clock.Stamp, how disk.Durability) error {
	data, err := sjson.SetBytes(data, stampField, saved)
	if err != nil {
		return err
	}
	defer f.Relist()
	return f.Disk.Write(f.Path(r), data, how)
}

// Export returns a record on disk as Redis holds it, and when it was saved.
func (f *Folder) Export(r Ref) (data []byte, saved clock.Stamp, ok bool) {
	var header Record
	data, err := f.Disk.Load(f.Path(r), &header)
	if err != nil {
		return nil, clock.Stamp{}, false
	}
	saved = StampOf(data, &header)
	data, err = sjson.DeleteBytes(data, stampField)
	return data, saved, err == nil
}

// Prune removes the records that have rolled out, and what killed writers left.
func (f *Folder) Prune(refs []Ref) (err error) {
	kept, gone := f.Retain(refs)
	f.listed(kept)
	for _, r := range gone {
		err = errors.Join(err, disk.RemoveRecord(f.Path(r)))
	}
	return errors.Join(err, f.Disk.Sweep())
}

// Tidy prunes the records after a write, which does not fail for that.
func (f *Folder) Tidy(refs []Ref) {
	if err := f.Prune(refs); err != nil {
		f.Disk.Warn(fmt.Errorf("old records were not removed: %w", err))
	}
}
