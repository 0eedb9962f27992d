package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/sjson"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

const (
	recordsDir = "records"
	// rulesDir has a folder for each scope, since nothing bounds rules as retention does the other records.
	rulesDir = "rules"
)

// Folder holds an entity's records on disk. It is safe for concurrent use, also across processes.
type Folder struct {
	Disk disk.Folder
	Retention
	// ListOnce is for a process that answers one request: a folder is listed again only after a change of its own.
	ListOnce bool

	listings sync.Map // []Ref by folder
}

func dirOf(r Ref) string {
	if r.Kind == Rule {
		return filepath.Join(rulesDir, r.scope())
	}
	return recordsDir
}

// Path returns where a record is kept.
func (f *Folder) Path(r Ref) string { return f.Disk.Path(dirOf(r), r.String()+".json") }

// Refs lists the records on disk but for rules, newest first. The caller must not change the list.
func (f *Folder) Refs() ([]Ref, error) { return f.list(recordsDir) }

// Rules is [Folder.Refs] for the rules of one scope.
func (f *Folder) Rules(scope string) ([]Ref, error) { return f.list(filepath.Join(rulesDir, scope)) }

// All lists the records of every kind and scope, newest first.
func (f *Folder) All() ([]Ref, error) {
	all, refsErr := f.Refs()
	scopes, err := disk.ReadDir(f.Disk.Path(rulesDir))
	all = slices.Clone(all)
	for _, scope := range scopes {
		rules, rulesErr := f.Rules(scope)
		all, err = append(all, rules...), errors.Join(err, rulesErr)
	}
	slices.SortFunc(all, NewestFirst)
	return all, errors.Join(refsErr, err)
}

func (f *Folder) list(dir string) ([]Ref, error) {
	if listed, ok := f.listings.Load(dir); ok {
		return listed.([]Ref), nil
	}
	names, err := disk.ReadDir(f.Disk.Path(dir))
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
	if f.ListOnce {
		f.listings.Store(dir, refs)
	}
	return refs, nil
}

// Relist makes the next listings new ones.
func (f *Folder) Relist() { f.listings.Clear() }

// RulesVersion returns, without a listing, a text that changes whenever a scope's rules or the unpins
// do. It rests on the times of folders, which are coarse, so for a while after a change it is empty.
func (f *Folder) RulesVersion(scope string) string {
	const coarsest = 2 * time.Second
	version := []byte(scope)
	for _, dir := range []string{f.Disk.Path(rulesDir), f.Disk.Path(rulesDir, scope)} {
		info, err := os.Stat(dir)
		if err != nil || time.Since(info.ModTime()) < coarsest {
			return ""
		}
		version = fmt.Appendf(version, "-%x", info.ModTime().UnixNano())
	}
	return string(version)
}

// Has reports whether a record is on disk.
func (f *Folder) Has(r Ref) bool {
	_, err := os.Stat(f.Path(r))
	return err == nil
}

// Write stores a record that was saved at a moment of this machine's.
func (f *Folder) Write(r Ref, data []byte, saved clock.Stamp, how disk.Durability) error {
	data, err := sjson.SetBytes(data, stampField, saved)
	if err != nil {
		return err
	}
	defer f.listings.Delete(dirOf(r))
	if err := f.Disk.Write(f.Path(r), data, how); err != nil || r.Kind != Unpin {
		return err
	}
	_ = os.Chtimes(f.Disk.Path(rulesDir), time.Time{}, time.Now()) // for RulesVersion, if there are rules
	return nil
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

// Prune removes those of some records that have rolled out, and what killed writers left.
func (f *Folder) Prune(refs []Ref) (err error) {
	_, gone := f.Retain(refs)
	for _, r := range gone {
		err = errors.Join(err, disk.RemoveRecord(f.Path(r)))
		f.listings.Delete(dirOf(r))
	}
	return errors.Join(err, f.Disk.Sweep())
}

// Tidy prunes the records after a write, which does not fail for that.
func (f *Folder) Tidy(refs []Ref) {
	if err := f.Prune(refs); err != nil {
		f.Disk.Warn(fmt.Errorf("old records were not removed: %w", err))
	}
}
