package intrinsics

import (
	"fmt"
	"log"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
)

const (
	rosYAML = `image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: [385.5, 0., 321.25, 0., 386, 239.75, 0., 0., 1.]
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
`
	viewerCSV = "Frame Info: \nType,Depth\nFormat,Z16\nResolution x,640\nResolution y,480\n\nIntrinsic:,\nFx,385.5\nFy,386\nPPx,321.25\nPPy,239.75\nDistorsion,Brown Conrady\n"
	matrix    = "3.855e+02\t0 321.25  \n 0 386 239.75\n0 0 1\n"
)

// sized and unsized are files that all describe one camera, with and without its image size.
var sized = map[string]string{
	"ROS":                   rosYAML,
	"ROS, edited":           "\ufeff# by hand\r\n\r\n" + strings.NewReplacer("\n", " \r\n", "  ", "\t", "camera_m", "Camera_M").Replace(rosYAML),
	"OpenCV":                "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\ncameraMatrix: !!opencv-matrix\n   dt: d\n   data: [ 3.855e+02, 0., 321.25, 0.,\n       386., 239.75, 0., 0., 1. ]\n",
	"rostopic echo":         "header:\n  seq: 1\nheight: 480\nwidth: 640\nD: []\nK: [385.5, 0.0, 321.25, 0.0, 386.0, 239.75, 0.0, 0.0, 1.0]\n---\nheight: 480\n",
	"ORB-SLAM":              "%YAML:1.0\nCamera.fx: 385.5\nCamera.fy: 386\nCamera.cx: 321.25\nCamera.cy: 239.75\nCamera.width: 640\nCamera.height: 480\n",
	"Open3D":                "{\n\t\"width\" : 640,\n\t\"height\" : 480,\n\t\"intrinsic_matrix\" :\n\t[385.5, 0, 0, 0, 386, 0, 321.25, 239.75, 1]\n}",
	"JSON, pasted":          "```json\n// depth\n{\"width\": 640, \"height\": 480, \"url\": \"http://a\",\n\"K\": [\n385.5, 386, 321.25, 239.75\n]}\n```\n",
	"Viewer, with notes":    strings.ReplaceAll(viewerCSV, "\n", ",checked\n"),
	"two cameras":           `{"color": {"fx": 600, "fy": 600, "ppx": 320, "ppy": 240}, "depth": {"width": 640, "height": 480, "fx": 385.5, "fy": "386", "ppx": 321.25, "ppy": 239.75}}`,
	"Viewer":                viewerCSV,
	"Viewer, German Excel":  strings.NewReplacer(",", ";", ".", ",").Replace(viewerCSV),
	"Viewer, quoted":        `"` + strings.NewReplacer(",", `","`, "\n", "\",,\n\"").Replace(viewerCSV),
	"Viewer, tabs, capital": strings.ToUpper(strings.ReplaceAll(viewerCSV, ",", "\t")),
}

var unsized = map[string]string{
	"matrix":                 matrix,
	"matrix with a title":    "Depth camera 2, 640 x 480\n\n# K\n" + matrix,
	"matrix, decimal commas": "385,5;0;321,25\n0;386;239,75\n0;0;1",
	"matrix, commas":         "385.5,0,321.25,\n0,386,239.75,\n0,0,1",
	"matrix, printed":        "K = [[385.5, 0, 321.25],\n [0, 386, 239.75],\n [0, 0, 1]]",
	"matrix, 4x4":            "385.5 0 321.25 0\n0 386 239.75 0\n0 0 1 0\n0 0 0 1",
	"matrix, 3x4":            "385.5 0 321.25 0\n0 386 239.75 0\n0 0 1 0",
	"rows in JSON":           `{"K": [[385.5, 0, 321.25], [0, 386, 239.75], [0, 0, 1]]}`,
	"assignments":            "fx = 385.5\nfy = 386\ncx = 321.25\ncy = 239.75",
	"four numbers":           "385.5 386 321.25 239.75",
}

func parseFile(t *testing.T, text string) (depth.Intrinsics, error) {
	t.Helper()
	return Parse(filepath.Join(fixture.Files{"camera": []byte(text)}.Write(t), "camera"))
}

func TestEveryFormGivesTheSameIntrinsics(t *testing.T) {
	want := depth.Intrinsics{Fx: 385.5, Fy: 386, Cx: 321.25, Cy: 239.75}
	for _, value := range []string{"385.5,386,321.25,239.75", " 385.5, 386, 321.25, 239.75", "[385.5 386 321.25 239.75]", "385,5;386;321,25;239,75"} {
		if got, err := Parse(value); got != want {
			t.Errorf("Parse(%q) = %+v, %v", value, got, err)
		}
	}
	for _, files := range []map[string]string{unsized, sized} {
		for name, text := range files {
			if got, err := parseFile(t, text); got != want {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
		want.Width, want.Height = 640, 480
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for value, cause := range map[string]string{"1,2,3": "four positive", "-385,386,321,239": "four positive", "385,386,321,NaN": "neither", "absent.yaml": "neither"} {
		_, err := Parse(value)
		fixture.WantError(t, err, "--intrinsics", cause)
	}
	for text, cause := range map[string]string{
		"":                                   "no camera matrix",
		"1 0 0 4\n0 1 0 5\n0 0 1 6\n0 0 0 1": "no camera matrix",
		strings.Replace(rosYAML, "386", "38b", 1):           "line 6",
		strings.Replace(rosYAML, "1.]", "1.", 1):            "not valid YAML",
		strings.Replace(rosYAML, ", 1.]", "]", 1):           "fx 0 cx",
		strings.Replace(viewerCSV, "Fy,386\n", "", 1):       "Fy",
		"{\"width\": 848\n\"K\": [\n385, 386, 321, 239\n]}": "not valid YAML or JSON",
		`{"a": {"K": [9,9,5,5]}, "b": {"K": [8,8,5,5]}}`:    "2 cameras",
	} {
		_, err := parseFile(t, text)
		fixture.WantError(t, err, "--intrinsics", cause)
	}
}

func TestDistortionAndUnitAreRead(t *testing.T) {
	for scale, unit := range map[string]float64{"4000": 0.00025, "0.0010000000474974513": 0.001, "1.0": 0} {
		file, err := parseText(strings.Replace(rosYAML, "[0, 0,", "[0.1, -0.2,", 1) + "depth_scale: " + scale)
		if want := (depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{0.1, -0.2}}); file.Intrinsics.Distortion != want || file.Unit != unit {
			t.Errorf("a scale of %s: got %+v, %v", scale, file, err)
		}
	}
}

func TestFinder(t *testing.T) {
	ours, other := []byte(matrix), []byte("600 600 320 240")
	for name, c := range map[string]struct {
		files fixture.Files
		frame string
		fault string
	}{
		"beside":                         {fixture.Files{"anything.txt": ours, "notes.txt": []byte("hello"), "box.txt": []byte("10 200 30 40")}, "1.png", ""},
		"in the parent":                  {fixture.Files{"anything.txt": ours, "depth/1.png": nil}, "depth/1.png", ""},
		"named in the parent":            {fixture.Files{"camera-intrinsics.txt": ours, "b.txt": other, "seq/1.png": nil}, "seq/1.png", ""},
		"beside comes first":             {fixture.Files{"camera.txt": other, "depth/k.txt": ours}, "depth/1.png", ""},
		"for each frame":                 {fixture.Files{"calib/17.yaml": []byte(rosYAML), "calib/18.txt": other, "depth/17.txt": []byte("a pose")}, "depth/17.png", ""},
		"named depth":                    {fixture.Files{"depth_info.txt": ours, "left.txt": other}, "1.png", ""},
		"not the colour one":             {fixture.Files{"a.txt": ours, "rgb_camera.txt": other}, "1.png", ""},
		"twice the same":                 {fixture.Files{"a.txt": ours, "b.txt": ours}, "1.png", ""},
		"two that differ":                {fixture.Files{"a.txt": ours, "b.txt": other}, "1.png", "choose one with --intrinsics"},
		"only the colour one":            {fixture.Files{"rgb_camera.txt": other}, "1.png", "rgb_camera.txt is another camera's"},
		"only a note":                    {fixture.Files{"source.json": []byte(sized["Open3D"])}, "1.png", "no camera intrinsics"},
		"a broken one":                   {fixture.Files{"camera.yaml": []byte(rosYAML[:90])}, "1.png", "camera.yaml"},
		"a broken one beside a good one": {fixture.Files{"depth_camera.yaml": []byte(rosYAML[:90]), "left.txt": other}, "1.png", "depth_camera.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			frame := filepath.Join(c.files.Write(t), c.frame)
			file, err := NewFinder(filepath.Dir(frame)).For(frame)
			if c.fault != "" {
				fixture.WantError(t, err, c.fault)
			} else if file.Intrinsics.Fx != 385.5 {
				t.Errorf("got %+v, %v", file, err)
			}
		})
	}
}

func TestPresetsAreNearRealCameras(t *testing.T) {
	for name := range strings.SplitSeq(Presets, ", ") {
		if _, err := Preset(name); err != nil {
			t.Error(err)
		}
	}
	d435, _ := Preset("D435")
	for size, measured := range map[[2]int]float64{{640, 480}: 390.4, {848, 480}: 425.8, {424, 240}: 212.9} {
		if in, err := d435(size[0], size[1]); err != nil || math.Abs(in.Fx/measured-1) > 0.02 {
			t.Errorf("at %v: got %+v, %v", size, in, err)
		}
	}
	kinect, _ := Preset("kinect")
	_, err := kinect(848, 480)
	fixture.WantError(t, err, "--camera kinect", "848x480")
	_, err = Preset("d999")
	fixture.WantError(t, err, "--camera", "d435")
}

func FuzzParseText(f *testing.F) {
	for _, files := range []map[string]string{sized, unsized} {
		for _, text := range files {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseText(text)
		if in := file.Intrinsics; err == nil && !(in.Fx > 0 && in.Fy > 0 && in.Cx > 0 && in.Cy > 0) {
			t.Errorf("got %+v", in)
		}
	})
}

func ExampleParse() {
	in, err := Parse("385.5,386,321.25,239.75")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Fx, in.Cy)
	// Output: 385.5 239.75
}
