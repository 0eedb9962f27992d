package recording

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/textfile"
)

// decodeViewerRaw reads a snapshot of the RealSense Viewer: bare pixels, which only the CSV beside
// them describes.
func decodeViewerRaw(f *depth.Frame, path string, data []byte, c depth.Calibration) error {
	csv := strings.TrimSuffix(path, filepath.Ext(path)) + "_metadata.csv"
	text, err := textfile.Read(csv)
	if err != nil {
		err = fmt.Errorf("a .raw file needs the Viewer's CSV beside it for its size (%w)", err)
		if depth.ContentOf(filepath.Base(path)) != depth.NamedDepth {
			return fmt.Errorf("%w: %w", depth.ErrNotDepth, err)
		}
		return &depth.CalibrationError{Err: err}
	}
	table := intrinsics.ParseTable(string(text))
	width, height := table.Size()
	switch format := table["format"]; {
	case format == "" || width == 0 || height == 0:
		return &depth.CalibrationError{Err: fmt.Errorf("%s lacks Format, Resolution x or Resolution y: use the CSV that the Viewer saved", csv)}
	case !strings.EqualFold(format, "Z16"):
		return fmt.Errorf("%w: its format is %.20q; use the snapshot of the depth stream, in Z16", depth.ErrNotDepth, format)
	case len(data) != 2*width*height:
		return fmt.Errorf("it has %d bytes, but %s describes %dx%d pixels of 2 bytes", len(data), filepath.Base(csv), width, height)
	}
	if milliseconds := table.Number("timestamp (ms)"); milliseconds > 0 {
		f.Time = time.UnixMicro(int64(math.Round(milliseconds * 1000))).UTC()
	}
	return c.Decode(f, depth.Raw{Data: data, Width: width, Height: height, Unit: f.Unit, Intrinsics: f.Intrinsics})
}
