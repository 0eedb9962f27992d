package intrinsics

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/depthwatch/depthwatch/depth"
)

// maxCandidates is the number of text files beyond which only those named like a calibration are
// read. Some datasets keep a pose or a label for every frame.
const maxCandidates = 100

// Finder finds the calibration files that lie with a folder of frames.
type Finder struct {
	byStem map[string][]string // the text files, by the name that their frame would have
	shared func() (File, error)
}

// NewFinder lists the text files in a folder, in its parent, and in the calibration folders of both.
// A parent counts in full for a folder named depth, and otherwise only with the files that are named
// like a calibration.
func NewFinder(folder string) *Finder {
	beside, above := textFiles(folder), []string(nil)
	parent := filepath.Join(folder, "..")
	absolute, _ := filepath.Abs(folder) // on failure the folder is merely not named depth
	// Anyone may have left anything in a folder such as /tmp.
	if info, err := os.Stat(parent); err == nil && info.Mode()&fs.ModeSticky == 0 {
		above = textFiles(parent)
		if depth.ContentOf(filepath.Base(absolute)) != depth.NamedDepth {
			above = slices.DeleteFunc(above, unlikelyName)
		}
	}
	f := &Finder{byStem: map[string][]string{}}
	for _, path := range slices.Concat(beside, above) {
		name := strings.TrimSuffix(stem(path), "_metadata")
		f.byStem[name] = append(f.byStem[name], path)
	}
	f.shared = sync.OnceValues(func() (File, error) {
		file, err := choose(beside)
		if !errors.Is(err, depth.ErrNoIntrinsics) {
			return file, err
		}
		return choose(slices.Concat(beside, above))
	})
	return f
}

// For returns the calibration of a frame's file: one of the same name, such as calib/17.yaml for
// depth/17.png, or else the only one there is. Without any, the error matches [depth.ErrNoIntrinsics].
func (f *Finder) For(frame string) (File, error) {
	for _, path := range f.byStem[stem(frame)] {
		if file, err := Read(path); !errors.Is(err, errAbsent) {
			return file, err
		}
	}
	return f.shared()
}

// choose returns the depth camera's calibration, if the files agree on one.
func choose(paths []string) (File, error) {
	if len(paths) > maxCandidates {
		paths = slices.DeleteFunc(slices.Clone(paths), unlikelyName)
	}
	var (
		found       []File
		fault, hint error
	)
	for _, path := range paths[:min(len(paths), maxCandidates)] {
		file, err := Read(path)
		content := depth.ContentOf(stem(path))
		switch ours := content == depth.Unnamed || content == depth.NamedDepth; {
		case err != nil:
			if ours && !unlikelyName(path) && (!errors.Is(err, errAbsent) || strings.Contains(strings.ToLower(stem(path)), "intrinsic")) {
				fault = cmp.Or(fault, err)
			}
		case math.Abs(file.Intrinsics.Fx/file.Intrinsics.Fy-1) > 0.25: // four numbers that mean something else
		case !ours:
			hint = fmt.Errorf("%w (%s is another camera's: give it only if the depth is aligned to that)", depth.ErrNoIntrinsics, path)
		default:
			found = append(found, file)
		}
	}
	unnamed := func(file File) bool { return depth.ContentOf(stem(file.Path)) != depth.NamedDepth }
	if named := slices.DeleteFunc(slices.Clone(found), unnamed); len(named) > 0 {
		found = named
	} else if len(found) == 0 || fault != nil { // the file with the fault may be the right one
		return File{}, cmp.Or(fault, hint, depth.ErrNoIntrinsics)
	}
	for _, other := range found {
		if other.Intrinsics != found[0].Intrinsics {
			return File{}, fmt.Errorf("the calibrations %s and %s differ: choose one with --intrinsics", found[0].Path, other.Path)
		}
	}
	return found[0], nil
}

// textFiles lists what could be a calibration in a folder and in its calibration folders. A folder
// that cannot be listed has none.
func textFiles(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path, name := filepath.Join(folder, entry.Name()), strings.ToLower(entry.Name())
		switch filepath.Ext(name) {
		case ".yaml", ".yml", ".json", ".txt", ".csv":
			// source.json is by custom a note on where data came from.
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= 2*maxFileSize && name[0] != '.' && name != "source.json" {
				paths = append(paths, path)
			}
		case "":
			if slices.Contains([]string{"calib", "calibration", "camera_info", "intrinsic", "intrinsics"}, name) {
				paths = append(paths, textFiles(path)...)
			}
		}
	}
	return paths
}

// unlikelyName reports whether neither a file's name nor its being in a calibration folder speaks for it.
func unlikelyName(path string) bool {
	name, folder := strings.ToLower(stem(path)), strings.ToLower(filepath.Base(filepath.Dir(path)))
	says := func(word string) bool { return strings.Contains(name, word) || strings.HasPrefix(folder, word) }
	return name != "k" && !strings.Contains(name, "cam") && !says("calib") && !says("intrinsic")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
