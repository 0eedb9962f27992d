package accuracy

import (
	"math"
	"reflect"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestSceneFollowsFromSeedAndNumber(t *testing.T) {
	if !reflect.DeepEqual(NewScene(5, 40), NewScene(5, 40)) || reflect.DeepEqual(NewScene(5, 40), NewScene(6, 40)) {
		t.Error("a scene must depend on its seed and on nothing else")
	}
}

// An observer who knows what each pixel shows must be able to give the truth, or the score is unfair.
func TestTheTruthCanBeSeen(t *testing.T) {
	renderer := new(sim.Renderer)
	for index := range 6 * len(kinds()) {
		scene := NewScene(1, index)
		if err := scene.Options.Validate(); err != nil {
			t.Fatalf("scene %d: %v", index, err)
		}
		if scene.Truth.thing < 0 || scene.Truth.Until != summarize.UntilObstacle {
			continue
		}
		renderer.Reset(scene.Camera, scene.Noise)
		renderer.Render(scene.Room, depth.Pose{})
		nearest := math.Inf(1)
		for i, shows := range renderer.Shows() {
			if int(shows) != scene.Truth.thing {
				continue
			}
			if x, y, z := renderer.Point(i); math.Abs(y) <= scene.Options.Width/2 && z < scene.Options.Height {
				nearest = min(nearest, x)
			}
		}
		if math.Abs(nearest-scene.Truth.Least) > overMargin/2 {
			t.Errorf("scene %d, %s: the nearest pixel is at %.3f m, and the truth at %.3f m", index, scene.Kind, nearest, scene.Truth.Least)
		}
	}
}

func TestJudge(t *testing.T) {
	const obstacle, unknown, reach = summarize.UntilObstacle, summarize.UntilUnknown, summarize.UntilRange
	box := func(x float64) Truth { return Truth{Least: x, Most: x, Until: obstacle} }
	open, steep := Truth{Least: 6, Most: 6, Until: reach, thing: -1}, Truth{Least: 1.5, Most: 2, Until: unknown, thing: -1}
	plenty := cover{0.2, []int{40}}
	for _, c := range []struct {
		truth Truth
		free  float64
		until summarize.Limit
		seen  cover
		want  Verdict
	}{
		{box(2), 2.15, obstacle, plenty, Verdict{}},
		{box(2), 2.17, obstacle, plenty, Verdict{Overstated: true}},
		{box(2), 1.75, obstacle, plenty, Verdict{}},
		{box(2), 1.73, obstacle, plenty, Verdict{Understated: true}},
		{box(5), 2.71, obstacle, plenty, Verdict{}},
		{box(5), 4, unknown, plenty, Verdict{WrongUntil: true}},
		{open, 3, unknown, plenty, Verdict{}},
		{open, 2.69, unknown, plenty, Verdict{Understated: true}},
		{open, 5, obstacle, plenty, Verdict{WrongUntil: true}},
		{steep, 6, reach, plenty, Verdict{Overstated: true, WrongUntil: true}},
		{box(2), 6, reach, cover{0.2, []int{39}}, Verdict{LeftOut: ThingUnseen}},
		{box(2), 6, reach, cover{0.19, []int{40}}, Verdict{LeftOut: LittleFloor}},
	} {
		scene := &Scene{Setup: Setup{Options: summarize.DefaultOptions()}, Truth: c.truth}
		c.want.Truth, c.want.Ahead = c.truth, summarize.Ahead{Free: c.free, Until: c.until}
		if got := scene.judge(c.want.Ahead, c.seen); got != c.want {
			t.Errorf("got  %v\nwant %v", got, c.want)
		}
	}
}

func TestTargets(t *testing.T) {
	for total, met := range map[Tally]bool{
		{Scored: 1000, Understated: 10, WrongUntil: 10}: true,
		{Scored: 1000, Overstated: 1}:                   false,
		{Scored: 1000, Understated: 11}:                 false,
		{Scored: 1000, WrongUntil: 11}:                  false,
	} {
		if err := (&Scores{Total: total}).Check(); (err == nil) != met {
			t.Errorf("%+v: got %v", total, err)
		}
	}
}
