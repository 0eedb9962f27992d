//go:build !(amd64 || arm64) || noasm

package kernel

func vectors() []vector { return nil }

func (vector) reduceGroups(*Tile, *Band, *Limits, int) { panic("kernel: no vector code in this build") }
