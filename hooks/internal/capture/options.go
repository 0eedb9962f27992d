package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxPlanThreshold = 10

// The marks of a plan that are not words of a heading.
const (
	markNumbered = "numbered sections"
	markOptions  = "options"
	markYAML     = "fenced yaml"
	markCode     = "fenced code"
	markTaskFile = "task files"
)

// Options say what counts as agreement, a plan and a theme.
type Options struct {
	// AgreementWords are the words and phrases with which a user agrees. Case and accents do not matter.
	AgreementWords []string `yaml:"agreement_words"`
	// PlanMarks are the marks of a design or plan: "numbered sections", "options", "fenced yaml",
	// "fenced code", "task files", and any other entry as a word of a heading.
	PlanMarks []string `yaml:"plan_marks"`
	// PlanThreshold is how many different marks make a message a plan, from 1 to 10.
	PlanThreshold int `yaml:"plan_threshold"`
	// Themes are the keywords that are noted when a message has them.
	Themes []string `yaml:"themes"`
}

// DefaultOptions returns options for English and Turkish.
func DefaultOptions() Options {
	return Options{
		AgreementWords: []string{
			"ok", "okay", "yes", "yeah", "yep", "yup", "sure", "alright", "all right", "fine", "agreed", "i agree", "approved",
			"confirmed", "absolutely", "of course", "let's go with", "go with", "go ahead", "go for it", "let's do", "do it",
			"do that", "please do", "proceed", "sounds good", "sounds great", "looks good", "good idea", "that works",
			"works for me", "that's fine", "perfect", "lgtm",
			"tamam", "tamamdır", "aynen", "kalsın", "evet", "olur", "peki", "anlaştık", "kabul", "uygun", "öyle yap", "öyle olsun",
		},
		PlanMarks: []string{
			"Architecture", "Implementation", "Solution", "Plan", "Task",
			markNumbered, markOptions, markYAML, markCode, markTaskFile,
		},
		PlanThreshold: 3,
		Themes: []string{
			"tour", "route", "waypoint", "navigation", "obstacle", "visitor", "safety", "speed", "battery", "charging",
			"camera", "calibration", "map", "architecture", "configuration", "test", "deploy",
		},
	}
}

// Validate names the first key that breaks its rule.
func (o Options) Validate() error {
	blank := func(entry string) bool { return strings.TrimSpace(entry) == "" }
	switch {
	case o.PlanThreshold < 1 || o.PlanThreshold > maxPlanThreshold:
		return fmt.Errorf("hooks.plan_threshold must be from 1 to %d", maxPlanThreshold)
	case len(o.PlanMarks) > 0 && o.PlanThreshold > len(o.PlanMarks):
		return fmt.Errorf("hooks.plan_threshold is %d, which %d hooks.plan_marks can never reach", o.PlanThreshold, len(o.PlanMarks))
	case slices.ContainsFunc(slices.Concat(o.AgreementWords, o.PlanMarks, o.Themes), blank):
		return errors.New("hooks.agreement_words, hooks.plan_marks and hooks.themes may not have an empty entry")
	}
	return nil
}
