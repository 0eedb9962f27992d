package summarize_test

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func thinRail(x float64) []sim.Thing { return sim.Rail(x, -1.2, x, 1.2, 0.35, 0.012) }

func TestOneMissDoesNotClearAThinThing(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses).with(thinRail(2.5)...)
	tr.wait(1)
	wantAhead(t, tr.with().wait(0.3), 2.5, summarize.UntilObstacle)
	wantClear(t, tr.wait(1))
}

func TestAThinThingIsNotClearedFromFurtherOff(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses).with(sim.Rail(1.5, -1.2, 1.5, 1.2, 0.35, 0.005)...)
	tr.wait(1)
	tr.neverOverstates()
	tr.drive(-3)
	tr.wait(1)
}

func TestALowThingThatIsBarelyMadeOutLeavesNoTrail(t *testing.T) {
	tr := newTrip(t, highCamera, odometry)
	tr.before = func() { tr.with(sim.Column(min(1.8+0.6*tr.seconds(), 8), 0, 0.34, 0.1)) }
	wantClear(t, tr.wait(5))
}

func TestALowThingThatIsBarelyMadeOutStays(t *testing.T) {
	for _, back := range []float64{0, 1.2} {
		tr := newTrip(t, highCamera, odometry).with(sim.Box(2.7-back, 0, 0.3, 0.3, 0.09))
		tr.wait(1)
		tr.neverOverstates()
		tr.drive(-1.5 * back)
		tr.wait(3)
	}
}

func TestALowThingThatVanishesAtTheFootOfTheViewHasComeNearer(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(lowBoxAt(0.65, 0))
	tr.wait(1)
	if got := tr.with(lowBoxAt(0.4, 0)).wait(1); got.Ahead.Free > 0.65 {
		t.Errorf("with the box at 0.4 m: %s", got.Sentence)
	}
}

func TestWhatTheRobotHasDrivenOverIsGone(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(sim.Box(1.5, 0, 0.1, 0.15, 0.15))
	tr.drive(1.2)
	got := tr.with().drive(1.3)
	if wantClear(t, got); got.Around.Behind.Until == summarize.UntilObstacle {
		t.Errorf("behind is %+v", got.Around.Behind)
	}
}

func TestALocaliserThatSaysNothingBoundsTheDoubt(t *testing.T) {
	tr := newTrip(t, highCamera, sim.Poses{Map: true, Travel: 0.25, Turn: 0.2}).with(lowBoxAt(2, 0))
	tr.walls = nil
	tr.drive(1.55)
	if got := tr.wait(5); got.Ahead.Free < 0.1 || got.Ahead.Free > 0.53 {
		t.Errorf("0.45 m before the box: %s", got.Sentence)
	}
}
