package terminal

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestALogDoesNotFlood(t *testing.T) {
	var out strings.Builder
	handler := Logger(&out).Handler()
	logAt := func(at time.Time, number int) {
		record := slog.NewRecord(at, slog.LevelWarn, "away", 0)
		record.AddAttrs(slog.Int("number", number))
		if err := handler.Handle(t.Context(), record); err != nil {
			t.Fatal(err)
		}
	}
	start := time.Now()
	for range 1000 {
		logAt(start, 0)
	}
	if lines := strings.Count(out.String(), "\n"); lines != 1 {
		t.Errorf("one line, repeated, was logged %d times", lines)
	}
	for number := 1; number <= 1000; number++ {
		logAt(start, number)
	}
	if lines := strings.Count(out.String(), "\n"); lines != linesInPeriod {
		t.Errorf("%d different lines were logged in one period", lines)
	}
	logAt(start.Add(quietPeriod), 0)
	if !strings.HasSuffix(out.String(), "number=0 lines_dropped=1900\n") {
		t.Errorf("the next period does not count what was dropped:\n%s", out.String()[out.Len()-100:])
	}
}

func TestNothingButDataReachesAPipe(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(&out, "working")
	progress.drawn = time.Time{}
	progress.Set(1, 2)
	progress.Clear()
	if painted := Red.Paint(&out, "text"); painted != "text" || out.Len() != 0 {
		t.Errorf("painted %q, and wrote %q", painted, out.String())
	}
}
