package ros_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/ros"
)

func cloud(t *testing.T, message fixture.Message) *ros.PointCloud2 {
	t.Helper()
	m := new(ros.PointCloud2)
	if err := ros.Unmarshal(ros.CDR, message.CDR(big), m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAnOrganisedCloudGivesItsFrameAndIntrinsics(t *testing.T) {
	for _, alongX := range []bool{false, true} {
		var f depth.Frame
		m := cloud(t, fixture.Cloud(fixture.Metres(0), alongX))
		err := m.Decode(&f, depth.Intrinsics{}, depth.Calibration{})
		if projection, _ := m.Projection(); err != nil || !slices.Equal(f.Pix, fixture.Pixels(0)) || f.Intrinsics != fixture.Intrinsics() || projection.AlongX != alongX {
			t.Errorf("along x %v: other pixels, or %+v and %v", alongX, projection, err)
		}
	}
}

func TestACloudKeepsItsStreamsIntrinsicsWhileTheyFit(t *testing.T) {
	near, far := fixture.Intrinsics(), fixture.Intrinsics()
	near.Fx, far.Fx = near.Fx+0.01, 2*far.Fx
	empty := make([]float32, fixture.Width*fixture.Height)
	for i, c := range []struct {
		metres      []float32
		given, want depth.Intrinsics
	}{{fixture.Metres(0), near, near}, {fixture.Metres(0), far, fixture.Intrinsics()}, {empty, near, near}} {
		var f depth.Frame
		if err := cloud(t, fixture.Cloud(c.metres, false)).Decode(&f, c.given, depth.Calibration{}); err != nil || f.Intrinsics != c.want {
			t.Errorf("case %d: got %+v, %v", i, f.Intrinsics, err)
		}
	}
}

func TestOtherCloudsAreRefusedByName(t *testing.T) {
	for phrase, change := range map[string]func(*ros.PointCloud2){
		"unorganised":          func(m *ros.PointCloud2) { m.Width, m.Height = m.Width*m.Height, 1 },
		"no floats x, y and z": func(m *ros.PointCloud2) { m.Fields = m.Fields[1:] },
		"pinhole":              func(m *ros.PointCloud2) { m.Width, m.Height, m.RowStep = m.Height, m.Width, 0 },
	} {
		m := cloud(t, fixture.Cloud(fixture.Metres(0), false))
		change(m)
		if fixture.WantError(t, m.Check(), phrase); !errors.Is(m.Check(), depth.ErrNotDepth) {
			t.Errorf("%s: got %v", phrase, m.Check())
		}
	}
}

func TestMinusInfinityIsTooNearInEveryForm(t *testing.T) {
	metres := fixture.Metres(0)
	metres[0] = float32(math.Inf(-1))
	quantised := fixture.Pixels(0)
	quantised[0] = 1<<16 - 1009 // what the transport's defaults make of it
	doubles := fixture.Scaled[float64](fixture.Pixels(0), 1000)
	doubles[0] = math.Inf(-1)
	for name, message := range map[string]fixture.Message{
		"32FC1":         fixture.Image("32FC1", 0, fixture.Binary(little, metres)),
		"64FC1":         fixture.Image("64FC1", 1, fixture.Binary(big, doubles)),
		"PNG":           fixture.CompressedDepth("32FC1; compressedDepth png", 10100, -1009, fixture.PNG(fixture.Grey(quantised))),
		"RVL":           fixture.CompressedDepth("32FC1; compressedDepth rvl", 10100, -1009, fixture.RVL(quantised)),
		"cloud":         fixture.Cloud(metres, false),
		"cloud along x": fixture.Cloud(metres, true),
	} {
		if f, err := decode(message.Type, wireForms(message)[1]); err != nil || f.Pix[0] != depth.TooNear/depth.Millimetre {
			t.Errorf("%s: another first pixel, or %v", name, err)
		}
	}
}

func TestScansFromEveryTransport(t *testing.T) {
	inf := float32(math.Inf(1))
	check := func(form string, m *ros.LaserScan, err error, want ...float32) {
		t.Helper()
		var s depth.Scan
		same := func(a, b float32) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }
		if err = errors.Join(err, m.Decode(&s)); err != nil || !slices.EqualFunc(s.Ranges, want, same) || s.AngleMin != -1 || s.AngleStep != 0.25 || s.RangeMin != 0.125 || s.RangeMax != 8 {
			t.Errorf("%s: got %+v, %v", form, s, err)
		}
	}
	for _, form := range wireForms(fixture.Scan(1.5, -inf, inf)) {
		m := new(ros.LaserScan)
		check("serialised", m, ros.Unmarshal(form.serialisation, form.data, m), 1.5, -inf, inf)
	}
	fields := map[string]any{"angle_min": -1, "angle_increment": 0.25, "range_min": 0.125, "range_max": 8, "ranges": []any{1.5, nil}}
	text, _ := json.Marshal(fields)
	m := new(ros.LaserScan)
	check("JSON", m, json.Unmarshal(text, m), 1.5, float32(math.NaN()))
	fields["ranges"] = cbor.Tag{Number: 85, Content: fixture.Binary(little, []float32{1.5, -inf})}
	data, _ := cbor.Marshal(fields)
	check("CBOR", m, cbor.Unmarshal(data, m), 1.5, -inf)
}
