package source

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Summarise hands the summarizer a reading that is a frame or a scan.
func Summarise(summarizer *summarize.Summarizer, reading depth.Reading) (*summarize.Summary, error) {
	if reading.Scan != nil {
		return summarizer.Scan(reading.Scan)
	}
	return summarizer.Frame(reading.Frame)
}
