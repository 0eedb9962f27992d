package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/depthimage"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// imageFolder is what lies with a folder's frames.
type imageFolder struct {
	path         string
	calibrations *intrinsics.Finder
	tum          *tumLayout // nil for any other layout
	noted        bool       // where the intrinsics come from has been told
}

func (p *player) addImage(path string) {
	if folder := filepath.Dir(path); p.folder == nil || p.folder.path != folder {
		p.folder = &imageFolder{path: folder, calibrations: intrinsics.NewFinder(folder), tum: readTUM(folder)}
		if p.options.PoseTopic != topics.None {
			p.notes = append(p.notes, p.folder.poseNotes()...)
		}
	}
	rectified := depth.NamedRectified(filepath.Base(path)) || depth.NamedRectified(filepath.Base(p.folder.path))
	t := task{path: path, isImage: true, progress: 1, time: timeInName(path), sensor: ros.Sensor{Calibration: p.options.Calibration.For(rectified)}}
	t.stated = p.statedBeside(path, rectified)
	if tum := p.folder.tum; tum != nil {
		t.time = cmp.Or(tum.times[filepath.Base(path)], t.time)
		if p.options.PoseTopic != topics.None {
			for _, pose := range tum.posesFor(t.time) {
				p.addPose(pose)
			}
		}
	}
	p.add(t, nil)
}

// statedBeside returns what the files around a frame say about it.
func (p *player) statedBeside(path string, rectified bool) stated {
	f, user := p.folder, p.options.Calibration
	file, err := f.calibrations.For(path)
	if rectified {
		file.Intrinsics = cmp.Or(file.Rectified, file.Intrinsics)
	}
	s := stated{intrinsics: file.Intrinsics, unit: file.Unit, noIntrinsics: err}
	intrinsicsFrom, unitFrom := file.Path, file.Path
	if f.tum != nil && s.unit == 0 {
		s.unit, unitFrom = tumUnit, "the TUM layout"
	}
	if f.tum != nil && errors.Is(err, depth.ErrNoIntrinsics) {
		s.intrinsics, intrinsicsFrom = f.tum.intrinsics, "the TUM benchmark's calibration of its camera"
	}
	if !f.noted && !s.intrinsics.IsZero() && user.Intrinsics.IsZero() {
		f.noted, p.notes = true, append(p.notes, "intrinsics from "+intrinsicsFrom)
	}
	if s.unit != 0 && user.Unit == 0 {
		p.notes = append(p.notes, fmt.Sprintf("depth unit of %g m from %s", s.unit, unitFrom))
	}
	return s
}

// poseNotes tells of poses that lie with the frames in a form that is not read. Datasets differ in their
// axes and in what moves, and a pose that is misread would move every obstacle.
func (f *imageFolder) poseNotes() []string {
	if f.tum != nil && len(f.tum.poses) > 0 {
		return []string{"the camera's poses from groundtruth.txt"}
	}
	folders := []string{f.path}
	if depth.ContentOf(filepath.Base(f.path)) == depth.NamedDepth {
		folders = append(folders, filepath.Join(f.path, ".."))
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // one that cannot be listed shows none
		for _, entry := range entries {
			if namesPoses(entry.Name()) {
				return []string{fmt.Sprintf("%q is passed over: poses beside images are read only in the TUM layout, with depth.txt and groundtruth.txt", filepath.Join(folder, entry.Name()))}
			}
		}
	}
	return nil
}

func namesPoses(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return !hidden(name) && !hasBagName(name) && (!hasImageName(name) || extension(name) == ".npy") && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"pose", "poses", "groundtruth", "traj", "trajectory", "odom", "odometry"}, word)
	})
}

// mayHoldDepth reports whether a file is depth, or too damaged to tell.
func mayHoldDepth(path string) bool {
	j := job{task: task{path: path}}
	err := j.readFile()
	if err == nil && extension(path) != ".png" { // whose first bytes have told already
		err = j.decodeData(depth.Calibration{})
	}
	return !errors.Is(err, depth.ErrNotDepth)
}

func (j *job) decodeFile(c depth.Calibration) error {
	if err := j.readFile(); err != nil {
		return err
	}
	return j.decodeData(c)
}

func (j *job) decodeData(c depth.Calibration) error {
	if extension(j.path) == ".raw" {
		return decodeViewerRaw(&j.frame, j.path, j.data, c)
	}
	return depthimage.Decode(&j.frame, j.data, c)
}

// readFile reads an image into j.data, unless its name or its first bytes show that it is not depth.
func (j *job) readFile() error {
	if namedInfrared(j.path) {
		return fmt.Errorf("%w: by its name it is infrared; use the depth image, or end this one's name with _depth", depth.ErrNotDepth)
	}
	file, err := os.Open(j.path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	if err := depthimage.CheckHead(head(file, depthimage.HeadSize)); err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > depthimage.MaxSize {
		return fmt.Errorf("%w: it is no bag, and beyond an image's limit of %d MB; check the path", depth.ErrNotDepth, depthimage.MaxSize>>20)
	}
	j.data = slices.Grow(j.data[:0], int(info.Size()))[:info.Size()]
	n, err := file.ReadAt(j.data, 0)
	if j.data = j.data[:n]; errors.Is(err, io.EOF) { // it has shrunk, which decoding will find
		return nil
	}
	return err
}

// namedInfrared reads a file's name, and its folder's if that is one word such as ir.
func namedInfrared(path string) bool {
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	if !strings.ContainsAny(folder, "_- .") && !strings.ContainsAny(strings.TrimRight(folder, "012"), "0123456789") {
		name = folder + "/" + name
	}
	return depth.ContentOf(name) == depth.NamedInfrared
}

// head returns up to size of a file's first bytes.
func head(file io.ReaderAt, size int) []byte {
	data := make([]byte, size)
	n, _ := file.ReadAt(data, 0) // a failure shows when the rest is read
	return data[:n]
}
