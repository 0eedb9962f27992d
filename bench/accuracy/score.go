package accuracy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth/sim"
)

// Tally counts scenes of one kind, or of all.
type Tally struct {
	Kind        string `json:"kind"`
	Drawn       int    `json:"drawn"`
	ThingUnseen int    `json:"left_out_thing_unseen"`
	LittleFloor int    `json:"left_out_little_floor"`
	Scored      int    `json:"scored"`
	Overstated  int    `json:"overstated"`
	Understated int    `json:"understated"`
	WrongUntil  int    `json:"wrong_until"`
}

func (t *Tally) add(v Verdict) {
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	t.Drawn++
	count(&t.ThingUnseen, v.LeftOut == ThingUnseen)
	count(&t.LittleFloor, v.LeftOut == LittleFloor)
	count(&t.Scored, v.LeftOut == "")
	count(&t.Overstated, v.Overstated)
	count(&t.Understated, v.Understated)
	count(&t.WrongUntil, v.WrongUntil)
}

// Scores is the outcome of [Score].
type Scores struct {
	Seed     uint64    `json:"seed"`
	Total    Tally     `json:"total"`
	Kinds    []Tally   `json:"kinds"`
	Failures []Verdict `json:"failures"`
}

// Score tries the scenes of a seed in order, on every core, until count of them have been scored.
// It calls scored, from any goroutine, for each of those.
func Score(ctx context.Context, seed uint64, count int, scored func(*Trial) error) (*Scores, error) {
	scores := &Scores{Seed: seed, Total: Tally{Kind: "all"}, Failures: []Verdict{}}
	for _, kind := range kinds() {
		scores.Kinds = append(scores.Kinds, Tally{Kind: kind.name})
	}
	for scores.Total.Scored < count {
		first := scores.Total.Drawn
		verdicts, err := inParallel(ctx, count-scores.Total.Scored, func(renderer *sim.Renderer, i int) (Verdict, error) {
			trial, err := Try(renderer, seed, first+i)
			if err != nil {
				return Verdict{}, err
			}
			if trial.Verdict.LeftOut == "" {
				err = scored(trial)
			}
			return trial.Verdict, err
		})
		if err != nil {
			return nil, err
		}
		for _, verdict := range verdicts {
			scores.Total.add(verdict)
			scores.Kinds[verdict.Scene%len(scores.Kinds)].add(verdict)
			if verdict.Failed() {
				scores.Failures = append(scores.Failures, verdict)
			}
		}
	}
	return scores, nil
}

// inParallel returns the results of count jobs in order. Each core has its own renderer to reset.
func inParallel[T any](ctx context.Context, count int, job func(*sim.Renderer, int) (T, error)) ([]T, error) {
	results := make([]T, count)
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() (err error) {
			renderer := new(sim.Renderer)
			for err == nil && ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return nil
				}
				results[i], err = job(renderer, i)
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	return results, group.Wait()
}

// Check returns an error that names each missed target: nothing overstated, at most 1% understated,
// and the right limit in 99%.
func (s *Scores) Check() error {
	var missed []string
	if s.Total.Overstated > 0 {
		missed = append(missed, fmt.Sprintf("%d overstated (none may be)", s.Total.Overstated))
	}
	if 100*s.Total.Understated > s.Total.Scored {
		missed = append(missed, fmt.Sprintf("%d understated (1%% may be)", s.Total.Understated))
	}
	if 100*s.Total.WrongUntil > s.Total.Scored {
		missed = append(missed, fmt.Sprintf("%d with the wrong until (1%% may be)", s.Total.WrongUntil))
	}
	if missed == nil {
		return nil
	}
	return fmt.Errorf("of %d scenes of seed %d: %s", s.Total.Scored, s.Seed, strings.Join(missed, ", "))
}

// WriteText writes a table with a row for each kind, the shares that the targets speak of, and the failures.
func (s *Scores) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\t\tLEFT OUT:\tLEFT OUT:\t\tOVER-\tUNDER-\tWRONG")
	fmt.Fprintln(table, "KIND\tDRAWN\tTHING UNSEEN\tLITTLE FLOOR\tSCORED\tSTATED\tSTATED\tUNTIL")
	for _, t := range slices.Concat(s.Kinds, []Tally{s.Total}) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
			t.Kind, t.Drawn, t.ThingUnseen, t.LittleFloor, t.Scored, t.Overstated, t.Understated, t.WrongUntil)
	}
	percent := func(n int) float64 { return 100 * float64(n) / float64(s.Total.Scored) }
	fmt.Fprintf(table, "\nSeed %d, %d scenes scored.\n", s.Seed, s.Total.Scored)
	fmt.Fprintf(table, "Overstated by more than 8 cm + 4%%:\t%d\t(target: none)\n", s.Total.Overstated)
	fmt.Fprintf(table, "Understated by more than 18 cm + 4%%, up to 3 m:\t%.1f%%\t(target: at most 1%%)\n", percent(s.Total.Understated))
	fmt.Fprintf(table, "Until right:\t%.1f%%\t(target: at least 99%%)\n", 100-percent(s.Total.WrongUntil))
	if len(s.Failures) > 0 {
		fmt.Fprintln(table)
	}
	for _, failure := range s.Failures {
		fmt.Fprintln(table, failure)
	}
	return table.Flush()
}
