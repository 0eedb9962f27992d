package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// checkReceiveBuffer looks at the kernel's limit for the sockets that DDS receives frames on.
func (e *exam) checkReceiveBuffer(kind string) {
	if kind == "ros2" {
		e.judgeReceiveBuffer(os.DirFS("/"))
	}
}

func (e *exam) judgeReceiveBuffer(root fs.FS) {
	const (
		check  = "buffer"
		enough = 2 << 20 // bytes: a frame of 1280x720, as Linux allows twice the limit for its own overhead
	)
	text, _ := fs.ReadFile(root, "proc/sys/net/core/rmem_max") // only Linux has it
	switch limit, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil:
	case limit < enough:
		e.note(check, fmt.Sprintf("net.core.rmem_max is %d kB, less than a frame, so best-effort frames are lost and reliable ones sent twice", limit/1000),
			"run `echo net.core.rmem_max=16777216 | sudo tee /etc/sysctl.d/60-dds.conf && sudo sysctl --system`")
	default:
		e.ok(check, "net.core.rmem_max is %d kB, which holds a frame", limit/1000)
	}
}

// listenToSource keeps what the source says of the topics and files that it chose. The function that
// it returns tells that as findings.
func (e *exam) listenToSource() (tell func()) {
	heard := new(remarks)
	e.spec.Log = slog.New(heard)
	return func() {
		heard.mu.Lock()
		defer heard.mu.Unlock()
		for _, finding := range heard.findings {
			e.Tell(finding)
		}
	}
}

// remarks is a log handler that makes a finding of each new record.
type remarks struct {
	mu       sync.Mutex
	findings []Finding
}

func (r *remarks) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (r *remarks) WithAttrs([]slog.Attr) slog.Handler               { return r }
func (r *remarks) WithGroup(string) slog.Handler                    { return r }

func (r *remarks) Handle(_ context.Context, record slog.Record) error {
	finding := Finding{Check: "found", Verdict: OK, Text: record.Message}
	if record.Level > slog.LevelInfo {
		finding.Verdict = Note
	}
	for attribute := range record.Attrs {
		if value := attribute.Value.String(); value != "" {
			finding.Text += ": " + value
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.findings, finding) {
		r.findings = append(r.findings, finding)
	}
	return nil
}
