//go:build gocv

// Command depthwatch-gocv captures depth with OpenCV for the sidecar, which starts it for a gocv:
// source. It is a program of its own because loading OpenCV takes longer than a hook may.
//
// The script install.sh, beside this file, installs OpenCV and builds it.
package main

import (
	"fmt"
	"os"

	"github.com/depthwatch/depthwatch/depth/gocv/capture"
)

func main() {
	if err := capture.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "depthwatch-gocv:", err)
		os.Exit(1)
	}
}
