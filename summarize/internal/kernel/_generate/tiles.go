package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Offsets into kernel.Band and kernel.Limits. A test holds the structs to them.
const (
	bandPix, bandStride, bandRows = 0, 24, 40
	bandUpper, bandLower          = 48, 96
	bandShift                     = 144
	raysX, raysY                  = 0, 24

	downX, downY, downZ = 0, 2, 4
	top, floor, least   = 6, 8, 10
)

const tileBytes, stepRows = 32, 4

// reduceTiles emits the twin of kernel.Portable, for sixteen columns and four rows at a time.
func reduceTiles() {
	swapPairs := GLOBL("swapPairs", RODATA|NOPTR)
	for i := range 4 {
		DATA(8*i, U64(0x0504070601000302+0x0808080808080808*uint64(i%2)))
	}

	TEXT("reduceTiles", NOSPLIT, "func(cells, band, limits *byte, tiles int)")
	cells := Load(Param("cells"), GP64())
	band := Mem{Base: Load(Param("band"), GP64())}
	limits := Mem{Base: Load(Param("limits"), GP64())}
	tiles := Load(Param("tiles"), GP64())

	broadcast := func(offset int) VecVirtual {
		v := YMM()
		VPBROADCASTW(limits.Offset(offset), v)
		return v
	}
	load := func(offset int) GPVirtual {
		r := GP64()
		MOVQ(band.Offset(offset), r)
		return r
	}

	Comment("AVX2 compares only signed words, so the unsigned test of the span is shifted by 0x8000.")
	origin, span, sign := broadcast(top), broadcast(floor), YMM()
	VPCMPEQW(sign, sign, sign)
	VPSLLW(Imm(15), sign, sign)
	VPXOR(sign, origin, origin)
	VPSUBW(origin, span, span)
	leasts, swap := broadcast(least), YMM()
	VMOVDQU(swapPairs, swap)

	pix, stride, ahead, column := load(bandPix), load(bandStride), load(bandRows), GP64()
	ADDQ(stride, stride)
	IMULQ(stride, ahead)
	ADDQ(pix, ahead)
	XORQ(column, column)

	downXs, downYs := broadcast(downX), broadcast(downY)

	Label("tile")
	down := func(rays int) VecVirtual {
		x, y := YMM(), YMM()
		VPMULHRSW(Mem{Base: load(rays + raysX), Index: column, Scale: 1}, downXs, x)
		VPMULHRSW(Mem{Base: load(rays + raysY), Index: column, Scale: 1}, downYs, y)
		VPADDW(y, x, x)
		VPADDW(broadcast(downZ), x, x)
		return x
	}
	k, step, shift := down(bandUpper), down(bandLower), XMM()
	VPSUBW(k, step, step)
	VMOVQ(band.Offset(bandShift), shift)
	VPSRAW(shift, step, step)

	near := YMM()
	VPCMPEQW(near, near, near)
	row, rows := GP64(), load(bandRows)
	LEAQ(Mem{Base: pix, Index: column, Scale: 1}, row)

	Label("step")
	Comment("Fetch the next band in address order, which the hardware cannot guess from our strides.")
	PREFETCHT0(Mem{Base: ahead})
	PREFETCHT0(Mem{Base: ahead, Disp: 64})
	ADDQ(U32(stepRows*tileBytes), ahead)

	Comment("Sort each column of each block.")
	sortRows := func() (nearer, farther VecVirtual) {
		a, b := YMM(), YMM()
		VMOVDQU(Mem{Base: row}, a)
		VMOVDQU(Mem{Base: row, Index: stride, Scale: 1}, b)
		LEAQ(Mem{Base: row, Index: stride, Scale: 2}, row)
		VPSUBW(leasts, a, a)
		VPSUBW(leasts, b, b)
		nearer = YMM()
		VPMINUW(a, b, nearer)
		VPMAXUW(a, b, b)
		return nearer, b
	}
	upperNear, upperFar := sortRows()
	lowerNear, lowerFar := sortRows()

	Comment("Meet each block's two columns: upper blocks in the even lanes, lower ones in the odd.")
	meet := func(upper, lower VecVirtual, combine func(...Op)) VecVirtual {
		own := YMM()
		VPBLENDW(Imm(0xaa), lower, upper, own)
		VPBLENDW(Imm(0x55), lower, upper, upper)
		VPSHUFB(swap, upper, upper)
		combine(upper, own, own)
		return own
	}
	second := meet(upperNear, lowerNear, VPMAXUW)
	VPMINUW(meet(upperFar, lowerFar, VPMINUW), second, second)
	half := YMM()
	VPADDUSW(leasts, second, half)
	VPSRLW(Imm(1), half, half)

	Comment("A block that is no obstacle becomes Empty.")
	outside := YMM()
	VPMULHRSW(k, half, outside)
	VPSUBW(origin, outside, outside)
	VPCMPGTW(span, outside, outside)
	VPOR(outside, second, second)
	VPMINUW(second, near, near)

	VPADDW(step, k, k)
	SUBQ(Imm(stepRows), rows)
	JNZ(LabelRef("step"))

	Comment("Each half of the register is one cell.")
	left, right := XMM(), XMM()
	VEXTRACTI128(Imm(1), near, right)
	VPHMINPOSUW(near.AsX(), left)
	VPHMINPOSUW(right, right)
	VPUNPCKLWD(right, left, left)
	VMOVD(left, Mem{Base: cells})

	ADDQ(Imm(4), cells)
	ADDQ(Imm(tileBytes), column)
	DECQ(tiles)
	JNZ(LabelRef("tile"))
	VZEROUPPER()
	RET()
}
