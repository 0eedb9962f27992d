//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C _generate . -out ../kernel_amd64.s -pkg kernel

const vectorName = "avx2"

func hasVector() bool { return cpu.X86.HasAVX2 }

// reduceTiles reduces the first tiles × tileWidth columns of band, as [Portable] does.
// tiles is at least 1, the rows are a multiple of StepRows, and the caller has checked the bounds.
//
//go:noescape
func reduceTiles(cells *Cell, band *Band, limits *Limits, tiles int)
