package liveview

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestCameraLooksOnlyWhileWatchedAndOnceForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		looks := 0
		camera := NewCamera(func(context.Context) (*Sight, error) {
			looks++
			time.Sleep(time.Second / 30)
			return &Sight{
				Frame: &depth.Frame{Pix: []uint16{1000}, Width: 1, Height: 1, Stride: 1, Unit: depth.Millimetre},
				View:  &summarize.View{Width: 1, Height: 1, Classes: []summarize.Class{summarize.ClassFloor}, Range: 6},
			}, nil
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
		camera := NewCamera(func(ctx context.Context) (*Sight, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		start := time.Now()
		if frame, err := camera.Next(t.Context()); frame != nil || err != nil || time.Since(start) != framePatience {
			t.Errorf("got %v, %v after %v", frame, err, time.Since(start))
		}
	})
}

func TestRunsJoinNeighbouringCells(t *testing.T) {
	const floor = summarize.ClassFloor
	got := runsOf([]summarize.Point{
		{X: 1.5, Y: -0.5, Class: floor},
		{X: 1.5, Y: 0.2, Class: floor},
		{X: 1.6, Y: 0.7, Class: floor},
		{X: 1.5, Y: 1.5, Class: summarize.ClassDrop},
		{X: 1.5, Y: 2.5, Class: floor},
		{X: 1.1, Y: 2.5, Class: floor},
		{X: 5, Y: 5, Class: floor},
	}, floor, 1)
	slices.SortFunc(got, func(a, b run) int { return cmp.Compare(a[1], b[1]) })
	if want := []run{{1, -1, 2}, {1, 2, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
