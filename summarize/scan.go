package summarize

import (
	"errors"

	"github.com/depthwatch/depthwatch/depth"
)

// Scan is [Summarizer.Frame] for a lidar's sweep.
func (s *Summarizer) Scan(*depth.Scan) (*Summary, error) {
	return nil, errors.New("scans cannot be summarised yet")
}
