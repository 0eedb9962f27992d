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

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/depthimage"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
)

// imageFolder is what lies with a folder's frames.
type imageFolder struct {
	path         string
	calibrations *intrinsics.Finder
	tum          *tumLayout // nil for any other layout
	notes        []string   // settled by the first frame that has a calibration
}

func (p *player) addImage(path string) {
	if folder := filepath.Dir(path); p.folder == nil || p.folder.path != folder {
		p.folder = &imageFolder{path: folder, calibrations: intrinsics.NewFinder(folder), tum: readTUM(folder)}
	}
	t := task{path: path, isImage: true, progress: 1, time: timeInName(path), stated: p.folder.stated(path, p.options.Calibration)}
	if tum := p.folder.tum; tum != nil {
		t.time = cmp.Or(tum.times[filepath.Base(path)], t.time)
		if pose, ok := tum.poseAt(t.time); ok && p.options.PoseTopic != noPoses {
			p.addPose(pose.time, pose.pose)
		}
	}
	p.add(t, nil)
}

// stated returns what the files around a frame say about it.
func (f *imageFolder) stated(path string, user depth.Calibration) stated {
	file, err := f.calibrations.For(path)
	s := stated{intrinsics: file.Intrinsics, unit: file.Unit, noIntrinsics: err}
	intrinsicsFrom, unitFrom := file.Path, file.Path
	if f.tum != nil && s.unit == 0 {
		s.unit, unitFrom = tumUnit, "the TUM layout"
	}
	if f.tum != nil && errors.Is(err, depth.ErrNoIntrinsics) {
		s.intrinsics, intrinsicsFrom = f.tum.intrinsics, "the TUM benchmark's calibration of its camera"
	}
	if f.notes == nil && !s.intrinsics.IsZero() && user.Intrinsics.IsZero() {
		f.notes = append(f.notes, "intrinsics from "+intrinsicsFrom)
	}
	if s.notes = f.notes; s.unit != 0 && user.Unit == 0 {
		s.notes = append(slices.Clip(s.notes), fmt.Sprintf("depth unit of %g m from %s", s.unit, unitFrom))
	}
	return s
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
