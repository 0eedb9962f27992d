//go:build !(amd64 || arm64) || noasm

package kernel

const vectorName = ""

func hasVector() bool { return false }

func reducePairs(*Tile, *Band, *Limits, int) { panic("kernel: no vector code in this build") }
