package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Offsets into kernel.Cells, kernel.Placing and kernel.Spots.
const (
	cellsNear, cellsX, cellsY = 0, 8, 16

	axisX, axisY, axisZ      = 0, 16, 32
	leastRaw, deepest, reach = 48, 52, 56
	halfWidth, body, blur    = 60, 64, 68

	spotsX, spotsY, spotsZ, spotsSquare = 0, 256, 512, 768
	spotsSolid, spotsInWay              = 1024, 1032
)

// The chart, as in the kernel.
const (
	batch                            = 64
	chartRows, chartColumns          = 76, 64
	chartEye, horizonRow, columnsPer = 6000, 95, 53
)

// locateBatch emits the twin of kernel.PortableLocate, for eight cells at a time.
func locateBatch() {
	values := []float32{1, chartEye, horizonRow, chartRows - 1, columnsPer, chartColumns / 2, chartColumns - 1}
	constants := map[float32]Mem{}
	for i, value := range values {
		constants[value] = ConstData(fmt.Sprint("chart", i), F32(value))
	}

	TEXT("locateBatch", NOSPLIT, "func(spots, cells, placing *byte)")
	spots := Mem{Base: Load(Param("spots"), GP64())}
	cells := Mem{Base: Load(Param("cells"), GP64())}
	placing := Mem{Base: Load(Param("placing"), GP64())}

	pointer := func(offset int) Mem {
		r := GP64()
		MOVQ(cells.Offset(offset), r)
		return Mem{Base: r}
	}
	broadcast := func(m Mem) VecVirtual {
		v := YMM()
		VBROADCASTSS(m, v)
		return v
	}
	field := func(offset int) VecVirtual { return broadcast(placing.Offset(offset)) }
	constant := func(value float32) VecVirtual { return broadcast(constants[value]) }
	apply := func(op func(...Op), a VecVirtual, b Op) VecVirtual {
		result := YMM()
		op(b, a, result)
		return result
	}
	less := func(a, b VecVirtual) VecVirtual {
		result := YMM()
		VCMPPS(Imm(1), b, a, result)
		return result
	}
	whole := func(v VecVirtual) VecVirtual {
		result := YMM()
		VCVTTPS2DQ(v, result)
		return result
	}

	near, rayX, rayY := pointer(cellsNear), pointer(cellsX), pointer(cellsY)
	i, solid, inWay, zero := GP64(), GP64(), GP64(), YMM()
	MOVQ(U32(batch-8), i)
	XORQ(solid, solid)
	XORQ(inWay, inWay)
	VXORPS(zero, zero, zero)

	Label("cells")
	SHLQ(Imm(8), solid)
	SHLQ(Imm(8), inWay)
	z := YMM()
	VPMOVZXWD(near.Idx(i, 2), z)
	VCVTDQ2PS(z, z)
	z = apply(VADDPS, z, field(leastRaw))
	keep := less(z, field(deepest))
	VTESTPS(keep, keep)
	JZ(LabelRef("next"))

	coordinate := func(axis, out int) VecVirtual {
		sum := apply(VADDPS, field(axis+4), apply(VMULPS, field(axis+8), rayX.Idx(i, 4)))
		sum = apply(VADDPS, sum, apply(VMULPS, field(axis+12), rayY.Idx(i, 4)))
		sum = apply(VADDPS, field(axis), apply(VMULPS, z, sum))
		VMOVDQU(whole(sum), spots.Offset(out).Idx(i, 4))
		return sum
	}
	x, y := coordinate(axisX, spotsX), coordinate(axisY, spotsY)
	coordinate(axisZ, spotsZ)

	Comment("Leave out what is beyond the reach or is the robot's body.")
	aside := apply(VSUBPS, apply(VMAXPS, y, apply(VSUBPS, zero, y)), field(halfWidth))
	VANDNPS(keep, less(field(reach), x), keep)
	VANDNPS(keep, less(apply(VMAXPS, x, aside), field(body)), keep)
	collect := func(lanes VecVirtual, into GPVirtual) {
		bits := GP64()
		VMOVMSKPS(lanes, bits.As32())
		ORQ(bits, into)
	}
	collect(keep, solid)
	collect(apply(VANDPS, keep, less(aside, apply(VMULPS, z, field(blur)))), inWay)

	Comment("Find the square.")
	x = apply(VMAXPS, x, zero)
	nearness := apply(VDIVPS, constant(1), apply(VADDPS, x, constant(chartEye)))
	row := apply(VMULPS, apply(VMULPS, x, nearness), constant(horizonRow))
	row = whole(apply(VMINPS, row, constant(chartRows-1)))
	column := apply(VADDPS, apply(VMULPS, apply(VMULPS, y, nearness), constant(columnsPer)), constant(chartColumns/2))
	column = whole(apply(VMINPS, apply(VMAXPS, column, zero), constant(chartColumns-1)))
	VPSLLD(Imm(6), row, row)
	VMOVDQU(apply(VPADDD, row, column), spots.Offset(spotsSquare).Idx(i, 4))

	Label("next")
	SUBQ(Imm(8), i)
	JGE(LabelRef("cells"))
	MOVQ(solid, spots.Offset(spotsSolid))
	MOVQ(inWay, spots.Offset(spotsInWay))
	VZEROUPPER()
	RET()
}
