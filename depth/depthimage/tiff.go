package depthimage

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/tiff"

	"github.com/depthwatch/depthwatch/depth"
)

func decodeTIFF(f *depth.Frame, data []byte, c depth.Calibration) error {
	config, err := tiff.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return tiffError(err)
	}
	if config.ColorModel != color.Gray16Model {
		return notDepth("a colour or 8-bit TIFF")
	}
	if err := depth.CheckSize(config.Width, config.Height); err != nil {
		return err
	}
	picture, err := tiff.Decode(bytes.NewReader(data))
	if err != nil {
		return tiffError(err)
	}
	grey := picture.(*image.Gray16)
	return decodeRaw(f, depth.Raw{Data: grey.Pix, Width: config.Width, Height: config.Height, Step: grey.Stride, BigEndian: true}, c)
}

func tiffError(err error) error {
	if unsupported, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		return fmt.Errorf("%w that can be read: the TIFF's %s is not supported; save it as unsigned 16-bit grey, or floats as .npy", depth.ErrNotDepth, string(unsupported))
	}
	return fmt.Errorf("the TIFF is cut off or damaged (%v)", err) //nolint:errorlint // an io.EOF must not pass for a recording's end
}
