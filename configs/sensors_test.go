package configs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/summarize"
)

func TestSensorsTakeTheMainCamerasKeysInEachLayer(t *testing.T) {
	isolate(t)
	dir := t.TempDir()
	file := saved(t, filepath.Join(dir, "s.yaml"), `
sensors:
  rear-left: {source: rear.bag, Mount: "0.3, 10", offset: {forward: -0.6, yaw: 180}}
  lidar: {camera: {topic: /scan}}
  top: nats
`)
	t.Setenv("DEPTHWATCH_SENSORS_REAR_LEFT_OFFSET_LEFT", "0.2")
	settings := loaded(t, []string{file}, Override{Key: "sensors.lidar.mount.height", Value: "0.15"})
	rear := summarize.Sensor{Mount: summarize.Mount{Height: 0.3, Pitch: 10}, Offset: summarize.Offset{Forward: -0.6, Left: 0.2, Yaw: 180}}
	want := Sensors{
		"rear-left": {Source: filepath.Join(dir, "rear.bag"), Sensor: rear},
		"lidar":     {Camera: Camera{Topic: "/scan"}, Sensor: summarize.Sensor{Mount: summarize.Mount{Height: 0.15}}},
		"top":       {Source: "nats"},
	}
	if diff := cmp.Diff(want, settings.Sensors); diff != "" {
		t.Error(diff)
	}
	if options, err := settings.SummaryOptions(); err != nil || len(options.Sensors) != 3 || !cmp.Equal(options.Sensors["rear-left"], rear) {
		t.Errorf("the summary's sensors are %+v, %v", options.Sensors, err)
	}
}

func TestSensorsAndDecimalCommasNameTheFault(t *testing.T) {
	isolate(t)
	for text, want := range map[string]string{
		"sensors: [rear]":        "a name and its keys",
		"sensors: {main: nats}":  "another name",
		"sensors: {'a b': nats}": "letters, digits",
		"sensors: {a: x, b: x, c: x, d: x, e: x, f: x, g: x, h: x}": "7 further sensors at the most",
		"sensors: {rear: {sorce: nats}}":                            `"sensors.rear.sorce"`,
		"sensors: {rear: {offset: {yaw: 900}}}":                     "sensors.rear: offset.yaw",
		"sensors: {rear: {camera: {pose_topic: a}}}":                "top level",
		"offset: 0,1":            "two readings",
		"offset: -0,1 0,2":       "two readings",
		"mount: 1,20":            "two readings",
		"offset: {forward: 0,1}": "decimal point",
		"offset: 0, 1":           "",
		"offset: 0,0,180":        "",
		"mount: 0.6,20":          "",
	} {
		_, err := Load([]string{saved(t, filepath.Join(t.TempDir(), "s.yaml"), text)}, nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", text, err, want)
		}
	}
	loaded(t, nil, Override{Key: "mount", Value: "1,20"})
}
