package recording_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording"
)

const (
	open3D    = `{"width": 33, "height": 20, "intrinsic_matrix": [30.5, 0, 0, 0, 31.25, 0, 16.125, 9.75, 1]}`
	viewerCSV = "Format,Z16\nTimestamp (ms),1581812447071.36\nResolution x,33\nResolution y,20\nFx,30.5\nFy,31.25\nPPx,16.125\nPPy,9.75\n"
	tumList   = "# depth maps\r\n1305031229.5 depth/b.png\r\n1305031229.6 depth/absent.png\r\n1305031230.000001 depth/a.png\r\n"
	tumTruth  = "# timestamp tx ty tz qx qy qz qw\n1305031229.3 1 0 0 0 0 0 1\n1305031229.4 2 3 1 -0.7071 0 0 0.7071\n1305031231 4 0 0 0 0 0 1\n"
)

func depthPNG(n int) []byte { return fixture.PNG(fixture.Grey(fixture.Pixels(n))) }
func colourPNG() []byte     { return fixture.PNG(image.NewRGBA(image.Rect(0, 0, 4, 4))) }

func TestAFolderPlaysItsDepthInNaturalOrder(t *testing.T) {
	folder := fixture.Files{
		"f2.png": depthPNG(0), "f9.PNG": depthPNG(1), "f010.npy": fixture.NPY("<u2", "False", "20, 33", depth.Bytes(fixture.Pixels(2))), "f100.png": depthPNG(3),
		"a_colour.png": colourPNG(), "f5.png": colourPNG(), "f3_ir.png": depthPNG(9), "f3_confidence.png": depthPNG(9), "._f2.png": depthPNG(9),
		"f4.png": []byte("\xff\xd8\xff a JPEG"), "K.npy": fixture.NPY("<f8", "False", "3, 3", make([]byte, 72)), "audio.raw": nil, "Thumbs.db": nil,
		"more/f1.png": depthPNG(9), "camera.json": []byte(open3D),
	}.Write(t)
	p := play(t, recording.Options{}, folder)
	p.want(t, 0, 1, 2, 3)
	if first := p.frames[0]; first.Name != filepath.Join(folder, "f2.png") || !first.Time.IsZero() || len(p.notes) != 1 || !strings.Contains(p.notes[0], "camera.json") {
		t.Errorf("got the name %q, the time %v and the notes %q", first.Name, first.Time, p.notes)
	}

	pattern := filepath.Join(folder, "*")
	expanded, _ := filepath.Glob(filepath.Join(folder, "*.*"))
	play(t, recording.Options{}, pattern).want(t, 0, 1, 2, 3)
	if groups := recording.Group(expanded); len(groups) != 1 {
		t.Errorf("the shell's glob makes %d groups", len(groups))
	}
	play(t, recording.Options{}, expanded...).want(t, 0, 1, 2, 3)
	play(t, recording.Options{}, filepath.Join(folder, "f9.PNG"), filepath.Join(folder, "f2.png")).want(t, 1, 0)
}

func TestFramesThatAreNamedAsRectifiedHaveNoDistortion(t *testing.T) {
	const calibration = `{image_width: 33, image_height: 20, camera_matrix: {data: [28, 0, 16, 0, 28, 10, 0, 0, 1]},
		distortion_coefficients: {data: [-0.2, 0, 0, 0, 0]}, projection_matrix: {data: [30.5, 0, 16.125, 0, 0, 31.25, 9.75, 0, 0, 0, 1, 0]}}`
	folder := fixture.Files{
		"camera.yaml": []byte(calibration), "depth/1.png": depthPNG(0), "depth/undistorted2.png": depthPNG(0), "depth_rect/1.png": depthPNG(0),
		"a.mcap": fixture.Bag{on("/depth/image_rect_raw", fixture.Depth("16UC1", 0))}.MCAP(""),
	}.Write(t)
	file, err := intrinsics.ParseFile(filepath.Join(folder, "camera.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var given recording.Options
	given.Calibration = depth.Calibration{Intrinsics: file.Intrinsics, Rectified: file.Rectified}
	for _, c := range []struct {
		path    string
		options recording.Options
		want    depth.Intrinsics
	}{
		{"depth/1.png", recording.Options{}, file.Intrinsics},
		{"depth/1.png", given, file.Intrinsics},
		{"depth/undistorted2.png", recording.Options{}, fixture.Intrinsics()},
		{"depth_rect", recording.Options{}, fixture.Intrinsics()},
		{"depth_rect", given, fixture.Intrinsics()},
		{"a.mcap", given, fixture.Intrinsics()},
	} {
		if p := play(t, c.options, filepath.Join(folder, c.path)); len(p.frames) != 1 || p.frames[0].Intrinsics != c.want {
			t.Errorf("%s: got %+v and %v", c.path, p.frames, p.err)
		}
	}
}

func TestGroupKeepsBagsAndFoldersApart(t *testing.T) {
	t.Chdir(fixture.Files{"a/1.png": nil, "a/2.png": nil, "a/x.bag": nil, "a/y.bag": nil, "b/1.png": nil}.Write(t))
	want := [][]string{{"a/1.png", "a/2.png"}, {"a/absent.png"}, {"b/1.png"}, {"a/x.bag"}, {"a/y.bag"}, {"a"}, {"b"}}
	if diff := cmp.Diff(want, recording.Group(slices.Concat(want...))); diff != "" {
		t.Error(diff)
	}
}

func TestADatasetsFramesAreFound(t *testing.T) {
	for name, files := range map[string]fixture.Files{
		"in depth":               {"Depth/1.png": depthPNG(0), "preview.png": depthPNG(9), "ir/1.png": depthPNG(9)},
		"in a folder so named":   {"depth_raw/1.png": depthPNG(0), "depth_preview/1.png": colourPNG(), "plot.png": colourPNG()},
		"beside colourised ones": {"1.png": depthPNG(0), "depth/1.png": colourPNG()},
	} {
		t.Run(name, func(t *testing.T) {
			files["camera.json"] = []byte(open3D)
			t.Chdir(files.Write(t))
			play(t, recording.Options{}, ".").want(t, 0)
		})
	}
	fixture.WantError(t, playFile(t, calibrated(), "ir/1.png", depthPNG(0)).err, "infrared")
}

func TestDamagedImagesAreReportedAfterTheWholeOnes(t *testing.T) {
	folder := fixture.Files{"1.png": depthPNG(0), "2.png": depthPNG(1)[:400], "3.png": depthPNG(2), "4.png": nil}.Write(t)
	p := play(t, calibrated(), folder)
	if fixture.WantError(t, p.err, "2.png", "cut off", "2 faults"); !errors.Is(p.err, recording.ErrIncomplete) || !slices.Equal(p.numbers(), []int{0, 2}) {
		t.Errorf("got the frames %v and %v", p.numbers(), p.err)
	}
}

func TestTimesInNames(t *testing.T) {
	for name, want := range map[string]string{
		"1305031229.528784.png":                  "2011-05-10T12:40:29.528784Z",
		"depth_1305031229528784001.png":          "2011-05-10T12:40:29.528784001Z",
		"a_Depth_1305031229528.36.png":           "2011-05-10T12:40:29.52836Z",
		"frame_20121214T142255.814212_depth.png": "2012-12-14T14:22:55.814212Z",
		"0000000017.png":                         "0001-01-01T00:00:00Z",
		"130503122952.png":                       "0001-01-01T00:00:00Z",
	} {
		p := playFile(t, calibrated(), name, depthPNG(0))
		if p.want(t, 0); p.frames[0].Time.Format(time.RFC3339Nano) != want {
			t.Errorf("%s: got %v, want %s", name, p.frames[0].Time, want)
		}
	}
	folder := fixture.Files{"1305031229.05.png": depthPNG(0), "1305031229.25.png": depthPNG(1), "1305031229.5.png": depthPNG(2)}.Write(t)
	play(t, calibrated(), folder).want(t, 0, 1, 2)
}

func tumSet(list, truth string) fixture.Files {
	return fixture.Files{
		"depth/b.png": depthPNG(0), "depth/a.png": depthPNG(1), "other/a.png": depthPNG(2),
		"depth.txt": []byte(list), "groundtruth.txt": []byte(truth), "camera.json": []byte(open3D),
	}
}

func TestTheTUMLayoutGivesUnitTimesAndPoses(t *testing.T) {
	folder := tumSet(strings.NewReplacer("a.png", "b.png", "b.png", "a.png").Replace(tumList), tumTruth).Write(t)
	p := play(t, recording.Options{}, folder)
	p.want(t, 1, 0)
	if f := p.frames[1]; f.Unit != 0.0002 || !f.Time.Equal(time.Unix(1305031230, 1000)) {
		t.Errorf("got the unit %g and the time %v", f.Unit, f.Time)
	}
	if len(p.poses) != 1 || p.poses[0].X != 2 || p.poses[0].Y != 3 || math.Abs(p.poses[0].Theta-math.Pi/2) > 1e-6 {
		t.Errorf("got the poses %v, want one at 2,3 that looks along y", p.poses)
	}
	if pose := p.poses[0]; !p.reports[0].OfCamera || pose.Z != 1 || math.Abs(pose.Pitch)+math.Abs(pose.Roll) > 1e-6 {
		t.Errorf("got %+v in %+v, want the pose of a level camera 1 m up", pose, p.reports[0])
	}
	for path, unit := range map[string]float64{"depth/a.png": 0.0002, "other/a.png": 0.001} {
		if p := play(t, recording.Options{}, filepath.Join(folder, path)); p.err != nil || p.frames[0].Unit != unit {
			t.Errorf("%s: another unit than %g, or %v", path, unit, p.err)
		}
	}
}

func TestPoseFilesThatAreNotReadGetANote(t *testing.T) {
	for _, name := range []string{"depth/frame-000000.pose.txt", "poses/0.txt", "traj.txt"} {
		p := play(t, calibrated(), fixture.Files{"depth/0.png": depthPNG(0), name: nil}.Write(t))
		if p.want(t, 0); len(p.notes) != 1 || !strings.Contains(p.notes[0], "passed over") {
			t.Errorf("%s: got the notes %q", name, p.notes)
		}
	}
}

func TestViewerSnapshots(t *testing.T) {
	files := fixture.Files{"s_Depth.png": colourPNG()}
	for n, kind := range []string{"Depth", "Color", "Cut"} {
		files[fmt.Sprintf("s_%s.raw", kind)] = depth.Bytes(fixture.Pixels(n))
		files[fmt.Sprintf("s_%s_metadata.csv", kind)] = []byte(viewerCSV)
	}
	files["s_Color_metadata.csv"] = []byte(strings.Replace(viewerCSV, "Z16", "YUYV", 1))
	files["s_Cut.raw"] = files["s_Cut.raw"][:1000]
	p := play(t, recording.Options{}, files.Write(t))
	fixture.WantError(t, p.err, "s_Cut.raw", "1000 bytes", "33x20")
	p.err = nil
	if p.want(t, 0); !p.frames[0].Time.Equal(time.UnixMicro(1581812447071360)) {
		t.Errorf("got the time %v", p.frames[0].Time)
	}
}

func FuzzFolderTexts(f *testing.F) {
	f.Add(tumList, tumTruth, viewerCSV)
	files := tumSet("", "")
	files["depth/c.raw"] = depth.Bytes(fixture.Pixels(3))
	folder := files.Write(f)
	f.Fuzz(func(t *testing.T, list, truth, csv string) {
		for name, text := range map[string]string{"depth.txt": list, "groundtruth.txt": truth, "depth/c_metadata.csv": csv} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if p := play(t, calibrated(), folder); len(p.frames) < 2 && !strings.Contains(fmt.Sprint(p.err), "--depth-unit") {
			t.Errorf("got %d frames and %v", len(p.frames), p.err)
		}
	})
}
