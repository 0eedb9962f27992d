package terminal

import (
	"io"
	"os"
)

// Colour is the parameter of an SGR escape sequence.
type Colour string

// The colours.
const (
	Bold   Colour = "1"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Paint returns text in the colour if w is a terminal and NO_COLOR is not set, and else as it is.
func (c Colour) Paint(w io.Writer, text string) string {
	if !Is(w) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
