// Package inert keeps outside text from passing for part of a block or a terminal's output.
package inert

import (
	"strings"
	"unicode"
)

// Text makes outside text safe to set inside a line of a block or a terminal, and cuts it to limit
// characters. Line breaks become spaces; control and direction characters go; and what could pass
// for a tick box, heading, bold label, code fence, comment or tag is defused. Ordinary words and
// punctuation are left as they are.
func Text(text string, limit int) string {
	text = oneLine(text)
	if strings.ContainsAny(text, "[#*`<") {
		text = defuse(text)
	}
	return cut(text, limit)
}

// Words is [Text] for what the user typed, whose marks stay as they are. Only the tags with which a
// host frames a block are defused.
func Words(text string, limit int) string {
	text = oneLine(text)
	for _, tag := range [...]string{"system", "/system", "depthwatch", "/depthwatch"} {
		text = strings.ReplaceAll(text, "<"+tag, "‹"+tag)
	}
	return cut(text, limit)
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(visible, text)), " ")
}

func cut(text string, limit int) string {
	count := 0
	end := 0
	for i := range text {
		if count++; count == limit {
			end = i
		} else if count > limit {
			return text[:end] + "…"
		}
	}
	return text
}

func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\ufeff', r >= 0xe0000 && r <= 0xe007f:
		return -1 // the last are tag characters, which a model reads and a person does not see
	}
	return r
}

func defuse(text string) string {
	runes := []rune(text)
	at := func(i int) rune {
		if i >= 0 && i < len(runes) {
			return runes[i]
		}
		return 0
	}
	var out strings.Builder
	for i := range runes {
		r, next := runes[i], at(i+1)
		switch {
		case r == '[' && strings.ContainsRune("xX! ", next) && at(i+2) == ']':
			r, runes[i+2] = '(', ')'
		case r == '*' && next == r && (at(i-1) == '/' || at(i+2) == '/'): // a glob
		case strings.ContainsRune("#*`", r) && next == r:
			continue // a run of marks becomes one
		case r == '<' && (next == '/' || next == '!' || unicode.IsLetter(next)):
			r = '‹'
		}
		out.WriteRune(r)
	}
	return out.String()
}
