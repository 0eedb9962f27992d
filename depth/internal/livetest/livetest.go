// Package livetest holds what the tests of the live sources share. Its patience is for a loaded
// machine, and claims nothing about speed.
package livetest

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

const patience = time.Minute

// Frame returns random 16-bit values, so that any lost bit shows, with a plausible calibration.
func Frame(width, height int, seed uint64) *depth.Frame {
	w, h := float64(width), float64(height)
	f := &depth.Frame{
		Pix: make([]uint16, width*height), Width: width, Height: height, Stride: width,
		Unit: depth.Millimetre, Intrinsics: depth.Intrinsics{Fx: w/2 + 1.25, Fy: w/2 + 1.5, Cx: w/2 - 0.5, Cy: h/2 + 0.25}, Origin: depth.Camera,
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range f.Pix {
		f.Pix[i] = uint16(random.Uint32())
	}
	return f
}

// Same reports whether two packed frames agree in all but time and name.
func Same(a, b *depth.Frame) bool {
	return a.Width == b.Width && a.Unit == b.Unit && a.Intrinsics == b.Intrinsics && a.Origin == b.Origin && slices.Equal(a.Pix, b.Pix)
}

// Expect takes the next frame, which must be one of those given, and returns its index.
func Expect(tb testing.TB, source depth.LiveSource, oneOf ...*depth.Frame) int {
	tb.Helper()
	got := await(tb, source, func(r depth.Reading) bool { return r.Frame != nil }).Frame
	i := slices.IndexFunc(oneOf, func(want *depth.Frame) bool { return Same(got, want) })
	if i < 0 {
		seen, wanted := *got, *oneOf[0]
		seen.Pix, wanted.Pix = seen.Pix[:4], wanted.Pix[:4]
		tb.Fatalf("got a frame that was not sent:\n%+v\nthe first of those sent is\n%+v", seen, wanted)
	}
	return i
}

// Report returns the next robot report, without its time.
func Report(tb testing.TB, source depth.LiveSource) depth.Report {
	tb.Helper()
	report := *await(tb, source, func(r depth.Reading) bool { return r.Report != nil }).Report
	report.Time = time.Time{}
	return report
}

func await(tb testing.TB, source depth.LiveSource, wanted func(depth.Reading) bool) depth.Reading {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	for {
		reading, err := source.Next(ctx)
		if err != nil {
			tb.Fatalf("%v; the source's health is %+v", err, source.Health())
		}
		if wanted(reading) {
			return reading
		}
	}
}

// End reads until the source fails, and returns the error.
func End(tb testing.TB, source depth.LiveSource) error {
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	for {
		if _, err := source.Next(ctx); err != nil {
			return err
		}
	}
}

// Problem waits until the source has a problem that holds the words, and returns it.
func Problem(tb testing.TB, source depth.LiveSource, words string) string {
	tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		health := source.Health()
		if health.Problem != "" && strings.Contains(health.Problem, words) {
			return health.Problem
		}
		if time.Now().After(deadline) {
			tb.Fatalf("no problem with %q in it; the source's health is %+v", words, health)
		}
	}
}

// Says fails unless err holds all the words.
func Says(tb testing.TB, err error, words ...string) {
	tb.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			tb.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// Opened takes the results of an Open, and closes the source when the test ends:
//
//	source := livetest.Opened(t)(rtsp.Open(url, options, calibration))
func Opened(tb testing.TB) func(depth.LiveSource, error) depth.LiveSource {
	return func(source depth.LiveSource, err error) depth.LiveSource {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		tb.Cleanup(func() { source.Close() })
		return source
	}
}

// WriteTime gives a frame its time, and hides that in its first pixels, where no source can change it.
func WriteTime(f *depth.Frame, t time.Time) {
	f.Time = t
	binary.LittleEndian.PutUint64(depth.Bytes(f.Pix), uint64(t.UnixNano()))
}

// ReadTime returns what [WriteTime] hid.
func ReadTime(f *depth.Frame) time.Time {
	return time.Unix(0, int64(binary.LittleEndian.Uint64(depth.Bytes(f.Pix))))
}
