package hooks

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
)

const (
	defaultDeadline = time.Second
	minDeadline     = 100 * time.Millisecond
)

// Options say how hooks answer and what they capture.
type Options struct {
	// Deadline is the time within which a hook answers, whatever happens.
	Deadline time.Duration `yaml:"deadline"`
	// RawDepthTools are the MCP tools whose result is replaced by the live summary. A name may hold "*".
	RawDepthTools []string `yaml:"raw_depth_tools"`
	// Capture says what counts as agreement, a plan and a theme.
	Capture capture.Options `yaml:",inline"`
}

// DefaultOptions returns a deadline of one second, and replaces no tool's result.
func DefaultOptions() Options {
	return Options{Deadline: defaultDeadline, Capture: capture.DefaultOptions()}
}

// Validate names the first key that breaks its rule.
func (o Options) Validate() error {
	if o.Deadline < minDeadline {
		return errors.New("hooks.deadline must be at least 100ms")
	}
	for _, pattern := range o.RawDepthTools {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("hooks.raw_depth_tools has %q: give a tool's name, such as mcp__robot__depth or mcp__*__depth", pattern)
		}
	}
	return o.Capture.Validate()
}

func (o Options) isRawDepth(tool string) bool {
	return slices.ContainsFunc(o.RawDepthTools, func(pattern string) bool {
		matches, _ := path.Match(pattern, tool) // Validate has seen the pattern
		return matches
	})
}
