package rosbridge

import (
	"testing"
	"time"
)

// overLink plays ten minutes of a server that queues without end, behind a link that needs a given time
// for a frame. It returns the number of new connections, and when the last late frame came.
func overLink(p *pacer, transfer func(now time.Duration) time.Duration) (redials int, lastLate time.Duration) {
	const camera = time.Second / 30
	var sent, free time.Duration // when the server queued the next frame, and when the link is free for it
	type change struct{ at, throttle time.Duration }
	changes := []change{{0, p.throttle}}
	for sent < 10*time.Minute {
		began := max(sent, free)
		free = began + transfer(began)
		if free-sent > p.maxLag {
			lastLate = free
		}
		if p.frame(time.Unix(0, 0).Add(free), began-sent, free-began) {
			redials, sent = redials+1, free
		}
		changes = append(changes, change{free, p.throttle})
		for len(changes) > 1 && changes[1].at <= sent { // the server queued this frame before it heard of the later ones
			changes = changes[1:]
		}
		sent += max(changes[0].throttle, camera)
	}
	return redials, lastLate
}

func TestTheRateIsFittedToTheLink(t *testing.T) {
	for _, transfer := range []time.Duration{120 * time.Millisecond, 170 * time.Millisecond, 400 * time.Millisecond, 700 * time.Millisecond} {
		p := newPacer(DefaultOptions())
		redials, lastLate := overLink(&p, func(time.Duration) time.Duration { return transfer })
		if redials > 1 || lastLate > 10*time.Second || p.throttle < transfer || p.throttle > 3*transfer {
			t.Errorf("at %s a frame: %d new connections, late frames until %s, and a throttle of %s", transfer, redials, lastLate, p.throttle)
		}
	}
}

func TestAHopelessLinkIsRedialledEverMoreRarely(t *testing.T) {
	p := newPacer(DefaultOptions())
	if redials, _ := overLink(&p, func(time.Duration) time.Duration { return 4 * time.Second }); redials < 2 || redials > 13 {
		t.Errorf("%d new connections in ten minutes", redials)
	}
}

func TestTheRateComesBackWithTheLink(t *testing.T) {
	const recovery = 5 * time.Minute
	p := newPacer(DefaultOptions())
	_, lastLate := overLink(&p, func(now time.Duration) time.Duration {
		if now < recovery {
			return min(4*time.Second, recovery-now)
		}
		return 40 * time.Millisecond
	})
	if lastLate > recovery+3*time.Second || p.throttle != p.wanted {
		t.Errorf("late frames until %s after the recovery, and a throttle of %s", lastLate-recovery, p.throttle)
	}
}

func TestOneQuickFrameShowsThatTheLinkHasRecovered(t *testing.T) {
	p, now := newPacer(DefaultOptions()), time.Now()
	p.frame(now, time.Second, 3*time.Second)
	slowed := p.throttle
	if p.frame(now.Add(2*time.Second), 0, 10*time.Millisecond); slowed != slowestThrottle || p.throttle != p.wanted {
		t.Errorf("the throttle went to %s, and then to %s", slowed, p.throttle)
	}
}
