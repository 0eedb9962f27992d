package depth_test

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

const (
	ms       = time.Millisecond
	interval = 40 * ms
)

// A sender has a clock of its own, and a link that takes up to 30 ms. It runs in a synctest bubble.
type sender struct {
	clock  depth.Clock
	stamp  time.Time
	random *rand.Rand
}

func withSender(t *testing.T, name string, start time.Time, test func(*testing.T, *sender)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(27 * 365 * 24 * time.Hour) // the bubble's year is 2000
			s := &sender{stamp: start, random: rand.New(rand.NewPCG(1, 2))}
			if start.IsZero() {
				s.stamp = time.Now()
			}
			s.run(time.Second, 1)
			test(t, s)
		})
	})
}

func (s *sender) date(topic string, offset time.Duration) depth.Capture {
	return s.clock.Date(topic, s.stamp.Add(offset-time.Duration(s.random.Int64N(int64(30*ms)))), time.Now())
}

// pass lets time go by, with the stamps that arrive advancing at a pace.
func (s *sender) pass(d time.Duration, pace float64) {
	time.Sleep(d)
	s.stamp = s.stamp.Add(time.Duration(pace * float64(d)))
}

// run sends frames for a while, and returns the last one's capture.
func (s *sender) run(d time.Duration, pace float64) (last depth.Capture) {
	for range d / interval {
		s.pass(interval, pace)
		last = s.date("frames", 0)
	}
	return last
}

func wantLag(t *testing.T, when string, got depth.Capture, want time.Duration) {
	t.Helper()
	if (got.Lag-want).Abs() > 100*ms+want/100 || !got.Time.Equal(time.Now().Add(-got.Lag)) {
		t.Errorf("%s: got %+v, want a lag of %s", when, got, want)
	}
}

var (
	agreeing  = time.Time{}
	elsewhen  = time.Date(2019, 5, 1, 0, 0, 0, 0, time.UTC)
	sinceBoot = time.Unix(7200, 0)
)

func TestABacklogIsLateForAsLongAsItLasts(t *testing.T) {
	for name, start := range map[string]time.Time{"agreeing": agreeing, "another year": elsewhen, "since boot": sinceBoot} {
		withSender(t, name+"/growing", start, func(t *testing.T, s *sender) {
			wantLag(t, "at first", s.run(time.Second, 1), 0)
			wantLag(t, "growing", s.run(10*time.Second, 0.8), 2*time.Second)
			wantLag(t, "with the queue full for an hour", s.run(time.Hour, 1), 2*time.Second)
			wantLag(t, "drained", s.run(time.Second, 3), 0)
		})
		withSender(t, name+"/a delay that sets in at once", start, func(t *testing.T, s *sender) {
			s.pass(3*time.Second, 0)
			if got := s.run(time.Minute, 1); got.Queued != got.Lag {
				t.Errorf("got %+v, want all of the lag to be queued", got)
			}
			wantLag(t, "after a minute", s.run(time.Second, 1), 3*time.Second)
			s.clock.Reconnected()
			s.pass(6*time.Second, 1)
			wantLag(t, "on a new connection that is as slow", s.run(time.Minute, 1), 3*time.Second)
		})
	}
	withSender(t, "a link that takes 3 s for each frame, after an outage", elsewhen, func(t *testing.T, s *sender) {
		s.pass(30*time.Second, 0.9)
		for range 20 {
			wantLag(t, "each", s.date("frames", 0), 3*time.Second)
			s.pass(3*time.Second, 1)
		}
	})
}

func TestAClockThatChangesDoesNotStayLate(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*sender)
		within time.Duration
	}{
		"an hour on":     {func(s *sender) { s.stamp = s.stamp.Add(time.Hour) }, interval},
		"an hour back":   {func(s *sender) { s.stamp = s.stamp.Add(-time.Hour) }, 3 * time.Second},
		"2 s back":       {func(s *sender) { s.stamp = s.stamp.Add(-2 * time.Second) }, 3 * time.Second},
		"one wild stamp": {func(s *sender) { s.date("frames", 24*time.Hour) }, 3 * time.Second},
		"a reboot":       {func(s *sender) { s.pass(time.Minute, 0.2) }, 11 * time.Second},
		"drift":          {func(s *sender) { s.run(2*time.Hour, 0.9995) }, interval},
		"a day off":      {func(s *sender) { s.pass(24*time.Hour, 0.9999) }, interval},
		"a pause, and a new connection": {func(s *sender) {
			s.pass(time.Minute, 0)
			s.run(interval, 1)
			s.clock.Reconnected()
		}, 3 * time.Second},
	} {
		withSender(t, name, elsewhen, func(t *testing.T, s *sender) {
			test.change(s)
			wantLag(t, "afterwards", s.run(test.within, 1), 0)
			wantLag(t, "behind a backlog after that", s.run(4*time.Second, 0.5), 2*time.Second)
		})
	}
	withSender(t, "slewed to the true time", agreeing, func(t *testing.T, s *sender) {
		s.stamp = s.stamp.Add(4 * time.Second)
		s.run(50*time.Second, 0.92)
		wantLag(t, "afterwards", s.run(15*time.Second, 1), 0)
	})
	withSender(t, "a step takes a rare topic along", elsewhen, func(t *testing.T, s *sender) {
		s.date("status", 0)
		s.stamp = s.stamp.Add(-time.Hour)
		s.run(3*time.Second, 1)
		wantLag(t, "its next reading", s.date("status", 0), 0)
	})
}

func TestAnOldStampAmongNewOnesIsOld(t *testing.T) {
	withSender(t, "", elsewhen, func(t *testing.T, s *sender) {
		wantLag(t, "on the same topic", s.date("frames", -13*time.Second), 13*time.Second)
		wantLag(t, "the next", s.run(interval, 1), 0)
		wantLag(t, "on a new topic", s.date("status", -13*time.Second), 13*time.Second)
	})
}

func TestTopicsShareAClockUnlessTheyCannot(t *testing.T) {
	both := func(s *sender, d, ahead time.Duration) (frame, pose depth.Capture) {
		for range d / interval {
			s.pass(interval, 1)
			pose, frame = s.date("odom", ahead), s.date("frames", 0)
		}
		return frame, pose
	}
	withSender(t, "frames that take 400 ms longer than poses", elsewhen, func(t *testing.T, s *sender) {
		frame, pose := both(s, time.Minute, 400*ms)
		wantLag(t, "frame", frame, 400*ms)
		wantLag(t, "pose", pose, 0)
	})
	withSender(t, "a camera 4 s behind", elsewhen, func(t *testing.T, s *sender) {
		frame, _ := both(s, 9*time.Second, 4*time.Second)
		wantLag(t, "at first", frame, 4*time.Second)
		frame, _ = both(s, 2*time.Second, 4*time.Second)
		wantLag(t, "once it has kept pace", frame, 0)
	})
	withSender(t, "a camera with its own epoch", sinceBoot, func(t *testing.T, s *sender) {
		frame, _ := both(s, interval, 50*365*24*time.Hour)
		wantLag(t, "at once", frame, 0)
	})
	withSender(t, "a camera on this machine's clock", agreeing, func(t *testing.T, s *sender) {
		frame, _ := both(s, interval, 4*time.Second)
		wantLag(t, "at once", frame, 0)
	})
}

func TestCapturesKeepTheirSpacingAndOrder(t *testing.T) {
	withSender(t, "", elsewhen, func(t *testing.T, s *sender) {
		var last time.Time
		for i := range 500 {
			s.pass(interval, 1)
			arrived := time.Now().Add(time.Duration(s.random.Int64N(int64(35 * ms))))
			got := s.clock.Date("odom", s.stamp, arrived).Time
			if spacing := got.Sub(last); spacing <= 0 || i > 100 && (spacing-interval).Abs() > 2*ms {
				t.Fatalf("reading %d is %s after the last", i, spacing)
			}
			last = got
		}
	})
}

func TestStampsThatStandStillAreFrozen(t *testing.T) {
	for _, simulated := range []bool{false, true} {
		withSender(t, "", sinceBoot, func(t *testing.T, s *sender) {
			if simulated {
				s.clock.Simulate()
			}
			var got depth.Capture
			for i := range 51 {
				if got = s.clock.Date("frames", s.stamp, time.Now()); got.Frozen != (i >= 25) {
					t.Fatalf("repeat %d: got %+v", i, got)
				}
				time.Sleep(interval)
			}
			if got.Lag < 1900*ms || got.Queued != 0 {
				t.Errorf("got %+v", got)
			}
			s.stamp = s.stamp.Add(51 * interval)
			wantLag(t, "thawed", s.run(interval, 1), 0)
		})
	}
}

func TestASlowClock(t *testing.T) {
	redialling := func(s *sender, d time.Duration, pace float64) (last depth.Capture, redials int) {
		for range d / interval {
			if last = s.run(interval, pace); last.Queued > time.Second {
				redials++
				s.clock.Reconnected()
				s.pass(100*ms, pace)
			}
		}
		return last, redials
	}
	withSender(t, "is learnt when a new connection does not help", sinceBoot, func(t *testing.T, s *sender) {
		got, redials := redialling(s, time.Minute, 0.7)
		if wantLag(t, "learnt", got, 0); redials != 1 {
			t.Errorf("%d new connections", redials)
		}
		if got := s.run(5*time.Second, 0.1); got.Lag < time.Second {
			t.Errorf("behind a slow link as well: got %+v", got)
		}
	})
	withSender(t, "that tells the date may be a queue upstream", elsewhen, func(t *testing.T, s *sender) {
		if got, _ := redialling(s, 20*time.Second, 0.7); got.Lag < 6*time.Second {
			t.Errorf("got %+v", got)
		}
	})
	withSender(t, "is taken at the user's word", elsewhen, func(t *testing.T, s *sender) {
		s.clock.Simulate()
		s.pass(time.Minute, 0)
		wantLag(t, "after a pause", s.run(time.Minute, 0.8), 0)
	})
}

func TestReadingsWithNoStampAreDatedByArrival(t *testing.T) {
	withSender(t, "", elsewhen, func(t *testing.T, s *sender) {
		for _, none := range []time.Time{{}, time.Unix(0, 0), time.Unix(1<<40, 0)} {
			for range 3 {
				time.Sleep(time.Second)
				if got := s.clock.Date("frames", none, time.Now()); got != (depth.Capture{Time: time.Now()}) {
					t.Errorf("%v: got %+v", none, got)
				}
			}
		}
	})
}

func TestWhatWaitedThroughAPauseIsOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock depth.Clock
		go clock.Watch(t.Context())
		for range 100 {
			time.Sleep(interval)
			if got := clock.Date("", time.Time{}, time.Now()); got.Lag != 0 {
				t.Fatalf("before the pause: got %+v", got)
			}
		}
		synctest.Wait()
		arrived := time.Now().Add(8 * time.Second) // with no heartbeat meanwhile
		for i := range 200 {
			arrived = arrived.Add(4 * ms)
			if got := clock.Date("", time.Time{}, arrived); got.Lag < 8*time.Second || !got.Slept {
				t.Fatalf("reading %d of the burst: got %+v", i, got)
			}
		}
		time.Sleep(time.Until(arrived))
		var got depth.Capture
		for range 35 {
			time.Sleep(interval)
			got = clock.Date("", time.Time{}, time.Now())
		}
		wantLag(t, "after the burst", got, 0)
	})
}
