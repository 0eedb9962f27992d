package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
)

// Group splits command-line arguments into recordings for [OpenAll]. Neighbouring files of one folder
// belong together, so a glob that the shell expanded reads like one that it did not. Bags and folders
// each stand alone.
func Group(paths []string) (groups [][]string) {
	loose := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && !isBag(path, !hasImageName(path))
	}
	for i, path := range paths {
		if i > 0 && filepath.Dir(path) == filepath.Dir(paths[i-1]) && loose(path) && loose(paths[i-1]) {
			groups[len(groups)-1] = append(groups[len(groups)-1], path)
		} else {
			groups = append(groups, []string{path})
		}
	}
	return groups
}

// describe names a recording in messages.
func describe(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("the list of %d paths", len(paths))
}

// list returns the files to play, in order. Paths in a shell's alphabetical order are put in natural
// order; any other order is the user's, and is kept.
func list(paths []string) (files []string, err error) {
	undotted := func(a, b string) int {
		return cmp.Compare(strings.ReplaceAll(a, ".", ""), strings.ReplaceAll(b, ".", ""))
	}
	if slices.IsSorted(paths) || slices.IsSortedFunc(paths, undotted) {
		paths = sorted(slices.Clone(paths))
	}
	for _, path := range paths {
		found, err := listPath(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(paths) > 1 {
		files = playable(files)
	}
	return files, nil
}

func listPath(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		matches, _ := filepath.Glob(path) // a malformed pattern is just a path that does not exist
		if len(matches) == 0 || matches[0] == path {
			return nil, fmt.Errorf("%s: %w: check the path", path, fs.ErrNotExist)
		}
		return list(topics.Prefer(matches, func(match string) bool { return hasImageName(match) || hasBagName(match) }))
	case err != nil:
		return nil, err
	case info.IsDir():
		return listFolder(path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a device or a pipe: give a recording's file or folder", path)
	}
	return []string{path}, nil
}

// listFolder returns the first there is of: the frames in a folder named depth, the folder's own
// frames, its bags, and the frames in its only folder with "depth" in the name.
func listFolder(folder string) ([]string, error) {
	files, folders, err := readFolder(folder)
	if err != nil {
		return nil, err
	}
	var named []string
	for _, sub := range folders {
		if strings.EqualFold(filepath.Base(sub), "depth") {
			if frames := framesIn(sub); frames != nil {
				return frames, nil
			}
		} else if depth.ContentOf(filepath.Base(sub)) == depth.NamedDepth && framesIn(sub) != nil {
			named = append(named, sub)
		}
	}
	images := slices.DeleteFunc(slices.Clone(files), hasBagName)
	switch {
	case slices.ContainsFunc(images, mayHoldDepth):
		return images, nil
	case len(files) > len(images):
		return slices.DeleteFunc(files, hasImageName), nil
	case len(named) == 1:
		return framesIn(named[0]), nil
	case len(folders) > 0:
		if len(named) > 0 {
			folders = named
		}
		return nil, fmt.Errorf("%s holds no depth frames or bag itself: give one of its folders, such as %s", folder, topics.Some(folders))
	case len(images) > 0:
		return images, nil // playing them tells what they are instead
	}
	return nil, fmt.Errorf("%s holds no recording: give a .bag, .mcap or .db3, or 16-bit PNG, PGM, TIFF, .npy or .raw frames", folder)
}

// framesIn returns a folder's images if any of them is depth.
func framesIn(folder string) []string {
	files, _, _ := readFolder(folder) // one that cannot be read has none
	if files = slices.DeleteFunc(files, hasBagName); slices.ContainsFunc(files, mayHoldDepth) {
		return files
	}
	return nil
}

// readFolder returns a folder's playable files in order, and its folders.
func readFolder(folder string) (files, folders []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path, kind := filepath.Join(folder, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			kind = 0 // a broken link is a frame that is missing
			if target, err := os.Stat(path); err == nil {
				kind = target.Mode().Type()
			}
		}
		switch {
		case kind.IsDir() && !hidden(path):
			folders = append(folders, path)
		case kind.IsRegular():
			files = append(files, path)
		}
	}
	return sorted(playable(files)), folders, err
}

// playable drops stray files, packed bags that were also unpacked, and the 16-bit images that lie
// among depth frames under a name such as confidence.
func playable(files []string) []string {
	content := func(path string) depth.Content { return depth.ContentOf(filepath.Base(path)) }
	files = slices.DeleteFunc(files, func(path string) bool {
		if unpacked, packed := strings.CutSuffix(path, ".zstd"); packed {
			if _, err := os.Stat(unpacked); err == nil {
				return true
			}
		}
		return hidden(path) || !hasImageName(path) && !hasBagName(path)
	})
	if slices.ContainsFunc(files, func(path string) bool { return content(path) == depth.Unnamed || content(path) == depth.NamedDepth }) {
		return slices.DeleteFunc(files, func(path string) bool { return content(path) == depth.NamedByproduct && hasImageName(path) })
	}
	return files
}

func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func hasImageName(path string) bool {
	return slices.Contains([]string{".png", ".pgm", ".tif", ".tiff", ".npy", ".raw"}, extension(path))
}

// hasBagName includes rosbag2's packed files, and the .bag.active of a ROS 1 recorder that never finished.
func hasBagName(path string) bool {
	path = strings.TrimSuffix(strings.TrimSuffix(path, ".zstd"), ".active")
	return slices.Contains([]string{".bag", ".mcap", ".db3"}, extension(path))
}
