//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C _generate . -out ../kernel_amd64.s -pkg kernel

// vectors returns those that this processor runs, the fastest first. The processors that slow down
// under AVX-512 are older than its VBMI2 part.
func vectors() (all []vector) {
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2 {
		all = append(all, vector{"avx512", 4 * TileWidth})
	}
	if cpu.X86.HasAVX2 {
		all = append(all, vector{"avx2", 2 * TileWidth})
	}
	return all
}

// reduceGroups reduces the first groups × v.width columns of band, as [Portable] does.
// groups is at least 1, the rows are a multiple of StepRows, and the caller has checked the bounds.
func (v vector) reduceGroups(tiles *Tile, band *Band, limits *Limits, groups int) {
	if v.width == 4*TileWidth {
		reduceAVX512(tiles, band, limits, groups)
	} else {
		reduceAVX2(tiles, band, limits, groups)
	}
}

//go:noescape
func reduceAVX2(tiles *Tile, band *Band, limits *Limits, groups int)

//go:noescape
func reduceAVX512(tiles *Tile, band *Band, limits *Limits, groups int)
