package summarize_test

import (
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestAnObstacleInWords(t *testing.T) {
	text := make([]byte, 0, summarize.MaxSentence)
	for want, o := range map[string]summarize.Obstacle{
		"wall 12.0 m left":                           {Type: summarize.Wall, Distance: 11.96, Direction: summarize.Left},
		"low obstacle 0.8 m ahead (remembered)":      {Type: summarize.Low, Distance: 0.84, Direction: summarize.InTheWay, Remembered: true},
		"something unknown 0.0 m ahead":              {Type: summarize.Unknown, Direction: summarize.InTheWay},
		"person-sized obstacle 2.0 m right (moving)": {Type: summarize.Object, Distance: 2, Direction: summarize.Right, PersonSized: true, Motion: summarize.Moving},
	} {
		allocations := testing.AllocsPerRun(10, func() { text = o.AppendWords(text[:0]) })
		if string(text) != want || allocations != 0 {
			t.Errorf("got %q with %v allocations, want %q with none", text, allocations, want)
		}
	}
}

func TestAheadNamesTheObstacleThatEndsIt(t *testing.T) {
	beside := sim.Box(1.5, 0.9, 0.3, 0.3, 1)
	got := newRig(t, testCamera(), mounted).look(start, beside, sim.Box(2.5, 0, 0.4, 0.4, 1))
	i := slices.IndexFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.ID == got.Ahead.ObstacleID })
	if i < 1 || got.Obstacles[i] != ahead(t, got) {
		t.Errorf("with a box ahead, past one beside: %+v %+v", got.Ahead, got.Obstacles)
	}
	if got := newRig(t, testCamera(), mounted).look(start, beside); got.Ahead.ObstacleID != 0 {
		t.Errorf("with only a box beside: %+v %+v", got.Ahead, got.Obstacles)
	}
}
