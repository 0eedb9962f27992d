package tf

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth/ros"
)

func TestOnlyAFixedLinkOfTheMountIsCorrected(t *testing.T) {
	var tree Tree
	for i, step := range []struct {
		parent, child string
		z, turn       ros.Number // the quaternion's z
		static        bool
		want          int
	}{
		{"map", "base", 0, 0, true, 0},
		{"base", "mast", 1, 0, true, 0},
		{"mast", "camera", 0, 0, false, 0},
		{"base", "mast", 1.005, 0.001, true, 0},
		{"map", "base", 2, 0, true, 0},
		{"mast", "camera", 0.5, 0.5, false, 0},
		{"base", "mast", 1.2, 0, true, 1},
		{"base", "mast", 1.2, 0.1, true, 2},
	} {
		m := ros.TransformStamped{Header: ros.Header{FrameID: step.parent}, ChildFrameID: step.child}
		m.Transform.Translation.Z, m.Transform.Rotation.Z, m.Transform.Rotation.W = step.z, step.turn, 1
		if tree.Set(m, step.static); tree.Corrections("camera", "base") != step.want {
			t.Errorf("after step %d: %d corrections, want %d", i, tree.Corrections("camera", "base"), step.want)
		}
	}
}
