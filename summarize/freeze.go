package summarize

import (
	"hash/maphash"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
)

// freeze notices a camera that repeats one frame, or goes round a few old buffers. A working
// camera's noise changes every row of every frame, so a few rows tell.
type freeze struct {
	seed    maphash.Seed
	digests [4]uint64 // of the last frames that were new
	count   int       // of those
	newAt   float64   // seconds
	repeats int
	frozen  bool
}

// watch takes a frame at a time in seconds, and reports whether the camera is frozen.
func (z *freeze) watch(f *depth.Frame, now float64) bool {
	const (
		rows         = 8
		leastRepeats = 2
		patience     = 0.98 // seconds
	)
	if z.count == 0 {
		z.seed = maphash.MakeSeed()
	}
	var digest uint64
	for i := range rows {
		digest = 31*digest + maphash.Bytes(z.seed, depth.Bytes(f.Row((2*i+1)*f.Height/(2*rows))))
	}
	if z.repeats++; !slices.Contains(z.digests[:], digest) {
		z.digests[z.count%len(z.digests)] = digest
		z.count, z.newAt, z.repeats = z.count+1, now, 0
	}
	z.frozen = z.repeats >= leastRepeats && now-z.newAt >= patience
	return z.frozen
}
