package measure

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/depthwatch/depthwatch/bench/accuracy"
	"github.com/depthwatch/depthwatch/internal/terminal"
	"github.com/depthwatch/depthwatch/summarize/picture"
)

const scenePicture = "scene-%d.png"

// Trials chooses the scenes or drives.
type Trials struct {
	Seed  uint64
	Count int
	// Show, unless negative, is the number of the one to describe in place of scoring them all.
	Show int
	// Pictures, unless empty, is the folder in which to draw those that fail, or the one that is shown.
	Pictures string
}

func (t Trials) draw(trial *accuracy.Trial, nameFormat string, numbers ...any) error {
	if t.Pictures == "" {
		return nil
	}
	drawn := picture.Draw(trial.Frame, trial.Summarizer.View(trial.Frame), trial.Summary)
	return picture.Save(filepath.Join(t.Pictures, fmt.Sprintf(nameFormat, numbers...)), drawn)
}

// Scenes scores single frames. It fails with [ErrMissed] if a target is missed.
func Scenes(ctx context.Context, out Output, trials Trials) error {
	if trials.Show >= 0 {
		return showScene(out, trials)
	}
	progress, done := counting(out, "scoring")
	defer progress.Clear()
	scores, err := accuracy.Score(ctx, trials.Seed, trials.Count, func(trial *accuracy.Trial) error {
		done(trials.Count)
		if !trial.Verdict.Failed() {
			return nil
		}
		return trials.draw(trial, scenePicture, trial.Verdict.Scene)
	})
	if err != nil {
		return err
	}
	progress.Clear()
	return out.judge(scores)
}

// counting returns a progress line, and a function that any goroutine calls when one more is done.
func counting(out Output, what string) (*terminal.Progress, func(total int)) {
	progress := terminal.NewProgress(out.Stderr, what)
	var mu sync.Mutex
	var done int64
	return progress, func(total int) {
		mu.Lock()
		defer mu.Unlock()
		done++
		progress.Set(done, int64(total))
	}
}

type checkable interface {
	writable
	Check() error
}

// judge writes a result that has targets, and then holds it to them.
func (o Output) judge(result checkable) error {
	if err := o.write(result); err != nil {
		return err
	}
	if err := result.Check(); err != nil {
		return fmt.Errorf("%w: %w", ErrMissed, err)
	}
	return nil
}
