package redial_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

func TestASessionEndsOnceItsBacklogStopsGrowing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed, stamp := redial.NewFeed(depth.NewMailbox()), time.Unix(7200, 0)
		// run puts ten frames a second whose stamps advance by step, until the feed fails.
		run := func(seconds int, step time.Duration) (err error) {
			for i := 0; i < 10*seconds && err == nil; i++ {
				time.Sleep(100 * time.Millisecond)
				stamp = stamp.Add(step)
				err = feed.Put(stamp, func(*depth.Frame) error { return nil })
			}
			return err
		}
		if err := run(20, 50*time.Millisecond); err != nil {
			t.Fatal("while it grows:", err)
		}
		livetest.Says(t, run(3, 110*time.Millisecond), "too slow")
	})
}
