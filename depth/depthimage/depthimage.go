// Package depthimage decodes single depth images: 16-bit PNG, PGM and TIFF, and NumPy arrays.
package depthimage

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/depthwatch/depthwatch/depth"
)

// MaxSize is the longest image file in bytes: the largest frame as float64, and room for a header.
const MaxSize = 8*depth.MaxPixels + 1<<20

var errCutOff = errors.New("the image is cut off")

// Decode reads an image of any supported format into f, reusing f's memory, and completes it with
// the calibration. The frame's Unit and Intrinsics on entry are what the source states, or zero.
// Colour, 8-bit and unknown data give an error that matches [depth.ErrNotDepth].
func Decode(f *depth.Frame, data []byte, c depth.Calibration) error {
	begins := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case begins(pngMagic):
		if err := DecodePNG(f, data); err != nil {
			return err
		}
		return c.Complete(f)
	case begins("II*\x00"), begins("MM\x00*"):
		return decodeTIFF(f, data, c)
	case begins("P5"), begins("P2"):
		return decodePGM(f, data, c)
	case begins(npyMagic):
		return decodeNPY(f, data, c)
	case begins("\xff\xd8\xff"):
		return notDepth("a JPEG picture")
	case len(bytes.TrimLeft(data, "\x00")) == 0: // what a power loss leaves of a new file
		return errors.New("the image is empty")
	}
	return notDepth("no PNG, PGM, TIFF or NumPy image")
}

func notDepth(what string) error {
	return fmt.Errorf("%w: it is %s; use the camera's 16-bit depth image", depth.ErrNotDepth, what)
}

// decodeRaw decodes pixels, keeping what f holds of the source's statements.
func decodeRaw(f *depth.Frame, raw depth.Raw, c depth.Calibration) error {
	raw.Intrinsics = f.Intrinsics
	if raw.Encoding == depth.Uint16 { // a dataset's unit is that of its integers
		raw.Unit = f.Unit
	}
	return c.Decode(f, raw)
}
