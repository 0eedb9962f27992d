package measure

import (
	"context"
	"fmt"
	"io"

	"github.com/depthwatch/depthwatch/bench/accuracy"
)

// Compactions scores the recovery block of robots that drive on during a compaction. It fails with
// [ErrMissed] if a target is missed.
func Compactions(ctx context.Context, out Output, trials Trials) error {
	if trials.Show >= 0 {
		one, err := accuracy.OneCompaction(ctx, trials.Seed, trials.Show)
		if err != nil {
			return err
		}
		return out.write(compaction{one})
	}
	progress, done := counting(out, "touring")
	scores, err := accuracy.Compact(ctx, trials.Seed, trials.Count, done)
	if progress.Clear(); err != nil {
		return err
	}
	return out.judge(scores)
}

type compaction struct{ accuracy.Compaction }

func (c compaction) WriteText(w io.Writer) error {
	_, err := fmt.Fprintln(w, c)
	return err
}
