package doctor

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/depthwatch/depthwatch/depth"
)

func findingOf(check func(*exam)) (finding Finding) {
	check(&exam{Options: Options{Tell: func(f Finding) { finding = f }}})
	return finding
}

func TestTheReceiveBuffer(t *testing.T) {
	for limit, want := range map[string]Verdict{"212992\n": Note, "16777216\n": OK, "": ""} {
		got := findingOf(func(e *exam) { e.judgeReceiveBuffer(fstest.MapFS{"proc/sys/net/core/rmem_max": {Data: []byte(limit)}}) })
		if got.Verdict != want || strings.Contains(got.Mend, "sysctl") != (want == Note) {
			t.Errorf("%q gave %+v", limit, got)
		}
	}
}

func TestHoleFillingIsAdvisedAgainst(t *testing.T) {
	for want, pix := range map[Verdict][]uint16{Note: {900, 900}, OK: {900, 0}} {
		got := findingOf(func(e *exam) { e.judgeHoles(&depth.Frame{Pix: pix, Width: 2, Height: 1, Stride: 2}) })
		if got.Verdict != want || !strings.Contains(got.Text+got.Mend, "hole filling off") {
			t.Errorf("%v gave %+v", pix, got)
		}
	}
}
