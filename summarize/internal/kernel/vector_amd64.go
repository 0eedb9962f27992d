//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C _generate . -out ../kernel_amd64.s -pkg kernel

const vectorName = "avx2"

func hasVector() bool { return cpu.X86.HasAVX2 }

// reducePairs reduces the first pairs × pairWidth columns of band, as [Portable] does.
// pairs is at least 1, the rows are a multiple of StepRows, and the caller has checked the bounds.
//
//go:noescape
func reducePairs(tiles *Tile, band *Band, limits *Limits, pairs int)
