package gocv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv/internal/wire"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// A child is one way to run depthwatch-gocv.
type child struct {
	program     string
	request     wire.Request
	timeout     time.Duration
	calibration depth.Calibration
	scene       depth.SceneCheck
}

// run is one session: the life of one process.
func (c *child) run(ctx context.Context, mailbox *depth.Mailbox) error {
	messages, childsEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer messages.Close()
	defer context.AfterFunc(ctx, func() { messages.Close() })()

	var said complaints
	process := exec.Command(c.program)
	process.ExtraFiles, process.Stderr, process.WaitDelay = []*os.File{childsEnd}, &said, time.Second
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the sidecar, which then stops the child
	lifeline, err := process.StdinPipe()
	if err == nil {
		err = process.Start()
	}
	childsEnd.Close()
	if err != nil {
		return redial.Hopeless(err)
	}
	// On standard input, where other users cannot read a pipeline's password. A child that died shows below.
	_ = json.NewEncoder(lifeline).Encode(c.request)
	err = c.relay(messages, mailbox)
	_ = process.Process.Kill() // it may have ended already
	exit := process.Wait()
	return c.explain(err, exit, said.first())
}

func (c *child) relay(messages *os.File, mailbox *depth.Mailbox) error {
	feed := redial.NewFeed(mailbox)
	var next depth.Frame
	for {
		if err := messages.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
			return err
		}
		if err := wire.ReadFrame(messages, &next); err != nil {
			return err
		}
		if err := feed.Put(next.Time, func(f *depth.Frame) error {
			*f, next = next, depth.Frame{Pix: f.Pix} // swaps the two buffers
			if err := c.calibration.Complete(f); err != nil {
				return err
			}
			return c.scene.Check(f)
		}); err != nil {
			return err
		}
	}
}

func (c *child) explain(err, exit error, said string) error {
	if said != "" {
		said = " (" + said + ")"
	}
	failure, failed := errors.AsType[*wire.Failure](err)
	switch {
	case errors.Is(err, wire.ErrEnded):
		return redial.ErrEnded
	case errors.Is(err, wire.ErrGarbled):
		return redial.Hopeless(err)
	case failed && failure.Hopeless:
		return redial.Hopeless(fmt.Errorf("%w%s", err, said))
	case failed:
		return fmt.Errorf("%w%s", err, said)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("%s gave no frame for %s and is restarted%s", programName, c.timeout, said)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s died and is restarted: %w%s", programName, exit, said)
	}
	return err
}

// complaints keeps the start of the child's standard error.
type complaints struct{ text []byte }

func (c *complaints) Write(p []byte) (int, error) {
	const limit = 4 << 10
	c.text = append(c.text, p[:min(len(p), limit-len(c.text))]...)
	return len(p), nil
}

// first returns the first complaint that means something: it names the cause, and the rest follow from
// it. The position in OpenCV's source is left out, and so are any credentials of a pipeline.
func (c *complaints) first() string {
	idle := regexp.MustCompile(`^\s*$|Cannot query video|GLib-|GStreamer-CRITICAL|cannot find appsink|have not been created`)
	unwanted := regexp.MustCompile(`^\[.*?\] global \S+( \(\d+\))? \S+ (OpenCV \| )?|\S*@|\S*(pw|pass\w*|token)=\S*`)
	for line := range strings.Lines(string(c.text)) {
		if !idle.MatchString(line) {
			return strings.TrimSpace(unwanted.ReplaceAllString(line, ""))
		}
	}
	return ""
}
