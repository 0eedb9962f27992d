package depth_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
)

func TestParseReportNamesTheFault(t *testing.T) {
	for text, cause := range map[string]string{
		`{"progress": 60}`:                                                 "0 to 1",
		`{"waypiont": 3}`:                                                  "waypiont",
		`{"pose": {"x": 1e12}}`:                                            "metres",
		`{"pose": {"x": 1e12, "y": 0}}`:                                    "metres",
		`{"pose":{"x":null,"y":null,"theta":null}}`:                        "null",
		`{"odom": {"x": 1, "y": 2, "theta": null}}`:                        "null",
		`{"odom": {"x": 1, "y": 2, "pitch": 20}}`:                          "radians",
		`{"odom": {"x": 1, "y": 2, "yaw": 1}}`:                             "yaw",
		`{"time": 1798893859000}`:                                          "not milliseconds",
		`{"status": "` + strings.Repeat("x", depth.MaxReportSize) + `"}`:   "limit is",
		`{"` + strings.Repeat("x", 5000) + `": 1}`:                         "unknown field",
		`{"waypoint": [3]}`:                                                "not a robot report",
		`{"origin": "elsewhere"}`:                                          "origin",
		`{"clear_blind": true, "by_agent": true}`:                          "only a person",
		`{"waypoint": 3} {"waypoint": 4}`:                                  "one at a time",
		`{"status": "` + strings.Repeat("x", depth.MaxReportText+1) + `"}`: "limited",
	} {
		_, err := depth.ParseReport([]byte(text))
		if fixture.WantError(t, err, cause); len(err.Error()) > 300 {
			t.Errorf("an error of %d bytes would go into the log", len(err.Error()))
		}
	}
}

func FuzzParseReport(f *testing.F) {
	f.Add([]byte(`{"pose": {"x": 1, "y": -2, "theta": 3}, "waypoint": 3, "progress": 0.6, "status": "moving"}` + "\n"))
	f.Add([]byte(`{"waypoint": null}`))
	f.Add([]byte(`{"odom": {"x": 1, "y": -2, "z": 0.1, "pitch": 0.05}, "time": 1798893859.25}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		report, err := depth.ParseReport(data)
		if err != nil {
			return
		}
		if data, err = json.Marshal(report); err != nil {
			t.Fatal(err)
		}
		if again, err := depth.ParseReport(data); err != nil || !cmp.Equal(again, report) {
			t.Errorf("%s came back as %+v, %v", data, again, err)
		}
	})
}
