//go:build !(amd64 || arm64) || noasm

package kernel

const vectorName = ""

func hasVector() bool { return false }

func reduceTiles(*Cell, *Band, *Limits, int) { panic("kernel: no vector code in this build") }
