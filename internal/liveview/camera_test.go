package liveview

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestCameraLooksOnlyWhileWatchedAndOnceForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		looks := 0
		summarizer, err := summarize.New(summarize.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		camera := NewCamera(func(_ context.Context, into *summarize.Moment) (time.Time, error) {
			looks++
			time.Sleep(time.Second / 30)
			summarizer.CopyMoment(into, nil)
			return time.Now(), nil
		})
		var watchers sync.WaitGroup
		for range 20 {
			watchers.Go(func() {
				for end := time.Now().Add(10 * time.Second); time.Now().Before(end); {
					if frame, err := camera.Next(t.Context()); frame == nil {
						t.Errorf("no frame: %v", err)
					}
				}
			})
		}
		watchers.Wait()
		time.Sleep(time.Hour)
		if looks < 40 || looks > 51 {
			t.Errorf("20 watchers for 10 s and none for an hour cost %d looks, want at most 5 in each watched second", looks)
		}
	})
}

func TestCameraGivesUpOnAStillSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		camera := NewCamera(func(ctx context.Context, _ *summarize.Moment) (time.Time, error) {
			<-ctx.Done()
			return time.Time{}, ctx.Err()
		})
		start := time.Now()
		if frame, err := camera.Next(t.Context()); frame != nil || err != nil || time.Since(start) != framePatience {
			t.Errorf("got %v, %v after %v", frame, err, time.Since(start))
		}
	})
}

func TestAFrameIsFreshNoLongerThanTheState(t *testing.T) {
	asked := time.Now()
	frame, state := Frame{captured: asked.Add(-300 * time.Millisecond)}, live.State{StaleAfter: 1e9}
	if got := frame.Leased(asked, state).FreshFor; got != 7e8 {
		t.Errorf("one of 0.3 s before the request is fresh for %s", got)
	}
	if state.Stale = true; frame.Leased(asked, state).FreshFor != 0 {
		t.Error("a frozen camera's frame is fresh")
	}
}
