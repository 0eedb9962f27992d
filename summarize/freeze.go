package summarize

import (
	"hash/maphash"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// freeze notices a camera that repeats one frame. A working camera's noise changes every row of
// every frame, so a few rows tell.
type freeze struct {
	seed    maphash.Seed
	digest  uint64
	repeats int
	lasted  time.Duration
	frozen  bool
}

func (z *freeze) watch(f *depth.Frame, elapsed time.Duration) {
	const (
		rows         = 8
		leastRepeats = 2
		patience     = time.Second - frameInterval/2
	)
	if z.seed == (maphash.Seed{}) {
		z.seed = maphash.MakeSeed()
	}
	var digest uint64
	for i := range rows {
		digest = 31*digest + maphash.Bytes(z.seed, depth.Bytes(f.Row((2*i+1)*f.Height/(2*rows))))
	}
	if digest != z.digest {
		*z = freeze{seed: z.seed, digest: digest}
		return
	}
	z.repeats, z.lasted = z.repeats+1, z.lasted+elapsed
	z.frozen = z.repeats >= leastRepeats && z.lasted >= patience
}
