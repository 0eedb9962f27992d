package depthimage

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/depthwatch/depthwatch/depth"
)

// decodePGM reads Netpbm's binary (P5) and plain (P2) grey maps. Values are never scaled by the
// stated maximum: they are distances.
func decodePGM(f *depth.Frame, data []byte, c depth.Calibration) error {
	text := pgmText{rest: data[2:]}
	width, height, maximum := text.number(), text.number(), text.number()
	switch {
	case text.err != nil:
		return text.err
	case maximum <= math.MaxUint8:
		return notDepth("an 8-bit PGM")
	}
	if data[1] == '5' {
		if len(text.rest) <= 2*width*height {
			return errCutOff
		}
		pixels := text.rest[1:] // one white-space character ends the header
		if len(pixels) == 2*width*height+1 && bytes.HasPrefix(text.rest, []byte("\r\n")) {
			pixels = pixels[1:]
		}
		return decodeRaw(f, depth.Raw{Data: pixels, Width: width, Height: height, BigEndian: true}, c)
	}
	if err := f.Resize(width, height); err != nil {
		return err
	}
	for i := range f.Pix {
		if f.Pix[i] = uint16(text.number()); text.err != nil {
			return text.err
		}
	}
	return c.Complete(f)
}

// pgmText reads numbers between white space and comments, and keeps the first error.
type pgmText struct {
	rest []byte
	err  error
}

func (t *pgmText) number() int {
	const space = " \t\r\n"
	for t.rest = bytes.TrimLeft(t.rest, space); len(t.rest) > 0 && t.rest[0] == '#'; t.rest = bytes.TrimLeft(t.rest, space) {
		_, t.rest, _ = bytes.Cut(t.rest, []byte("\n"))
	}
	after := bytes.TrimLeft(t.rest, "0123456789")
	value, err := strconv.ParseUint(string(t.rest[:len(t.rest)-len(after)]), 10, 16)
	switch {
	case t.err != nil:
	case len(t.rest) == 0:
		t.err = errCutOff
	case err != nil:
		t.err = errors.New("the PGM is damaged: it holds something else than a 16-bit number")
	}
	t.rest = after
	return int(value)
}
