package capture

import (
	"iter"
	"strings"
)

// Fence is where a line of Markdown stands against fenced blocks.
type Fence struct {
	Inside        bool // the fences themselves count as inside
	Opens, Closes bool
	Language      string
	Raw           string // the line as it was written, with its line break
}

// IsYAML reports whether the block is marked as YAML.
func (f Fence) IsYAML() bool {
	return strings.EqualFold(f.Language, "yaml") || strings.EqualFold(f.Language, "yml")
}

// Lines yields each line of Markdown, trimmed, with its place against fenced blocks.
func Lines(text string) iter.Seq2[string, Fence] {
	return func(yield func(string, Fence) bool) {
		var marker, language string
		for raw := range strings.Lines(text) {
			line := strings.TrimSpace(raw)
			fence := Fence{Inside: marker != "", Raw: raw}
			switch {
			case marker != "":
				if fence.Closes = strings.HasPrefix(line, marker) && strings.Trim(line, marker[:1]) == ""; fence.Closes {
					marker = ""
				}
			case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
				if rest := strings.TrimLeft(line, line[:1]); !strings.Contains(rest, "```") {
					marker, language = line[:len(line)-len(rest)], strings.TrimSpace(rest)
					fence.Inside, fence.Opens = true, true
				}
			}
			if fence.Inside {
				fence.Language = language
			}
			if !yield(line, fence) {
				return
			}
		}
	}
}
