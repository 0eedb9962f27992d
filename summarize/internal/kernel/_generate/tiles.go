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
	far                 = 12
)

// These repeat the kernel's constants.
const (
	pairBytes, stepRows, maxSteps = 32, 4, 8
	thickness, maxThickness       = 4, 1023
)

// words emits sixteen words that repeat a tile's eight.
func words(name string, lane func(i uint64) uint64) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for quad := range uint64(4) {
		i := 4 * (quad % 2)
		DATA(int(8*quad), U64(lane(i)|lane(i+1)<<16|lane(i+2)<<32|lane(i+3)<<48))
	}
	return table
}

// reducePairs emits the twin of kernel.Portable, for sixteen columns and four rows at a time.
func reducePairs() {
	swapPairs := words("swapPairs", func(i uint64) uint64 { return 0x0100 + 0x0202*(i^1) })
	blockAndColumn := words("blockAndColumn", func(i uint64) uint64 { return 1 + i/2<<8 })
	lowerBlocks := words("lowerBlocks", func(i uint64) uint64 { return 0xffff * (i & 1) })
	thickest := words("thickest", func(uint64) uint64 { return maxThickness })

	TEXT("reducePairs", NOSPLIT, "func(tiles, band, limits *byte, pairs int)")
	tiles := Load(Param("tiles"), GP64())
	band := Mem{Base: Load(Param("band"), GP64())}
	limits := Mem{Base: Load(Param("limits"), GP64())}
	pairs := Load(Param("pairs"), GP64())

	blocks := AllocLocal(maxSteps * pairBytes)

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

	Label("pair")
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
	row, rows, kept := GP64(), load(bandRows), GP64()
	LEAQ(blocks, kept)
	LEAQ(Mem{Base: pix, Index: column, Scale: 1}, row)

	Label("step")
	Comment("Fetch the next band in address order, which the hardware cannot guess from our strides.")
	PREFETCHT0(Mem{Base: ahead})
	PREFETCHT0(Mem{Base: ahead, Disp: 64})
	ADDQ(U32(stepRows*pairBytes), ahead)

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

	Comment("A block that is no obstacle becomes all ones.")
	outside := YMM()
	VPMULHRSW(k, half, outside)
	VPSUBW(origin, outside, outside)
	VPCMPGTW(span, outside, outside)
	VPOR(outside, second, second)
	VPMINUW(second, near, near)
	VMOVDQU(second, Mem{Base: kept})
	ADDQ(Imm(pairBytes), kept)

	VPADDW(step, k, k)
	SUBQ(Imm(stepRows), rows)
	JNZ(LabelRef("step"))

	Comment("Most pairs are empty.")
	sums, filled, fars := YMM(), YMM(), broadcast(far)
	VPXOR(sums, sums, sums)
	VPMINUW(fars, near, filled)
	VPCMPEQW(near, filled, filled)
	VPTEST(filled, filled)
	JZ(LabelRef("store"))

	Comment("Each half of the register is one tile. Spread its nearest block over the half.")
	left, right := YMM(), XMM()
	VEXTRACTI128(Imm(1), near, right)
	VPHMINPOSUW(near.AsX(), left.AsX())
	VPHMINPOSUW(right, right)
	VINSERTI128(Imm(1), right, left, near)
	VPSHUFLW(Imm(0), near, near)
	VPUNPCKLQDQ(near, near, near)
	VPMINUW(fars, near, filled)
	VPCMPEQW(near, filled, filled)

	Comment("Go back up the blocks. Adding the count so far at each step sums the steps' numbers.")
	deepest, count, steps, excess := YMM(), YMM(), YMM(), YMM()
	VPADDW(leasts, near, deepest)
	VPSRLW(Imm(thickness), deepest, deepest)
	VPMINUW(thickest, deepest, deepest)
	for _, sum := range []VecVirtual{count, steps, excess} {
		VPXOR(sum, sum, sum)
	}
	LEAQ(blocks, rows)
	Label("agree")
	SUBQ(Imm(pairBytes), kept)
	deeper, agrees := YMM(), YMM()
	VMOVDQU(Mem{Base: kept}, deeper)
	VPSUBW(near, deeper, deeper)
	VPMINUW(deepest, deeper, agrees)
	VPCMPEQW(deeper, agrees, agrees)
	VPADDW(count, steps, steps)
	VPSUBW(agrees, count, count)
	VPAND(agrees, deeper, deeper)
	VPADDW(deeper, excess, excess)
	CMPQ(kept, rows)
	JNE(LabelRef("agree"))

	Comment("Add up each half into the fields of its tile.")
	VPADDW(steps, steps, steps)
	VPAND(lowerBlocks, count, agrees)
	VPADDW(agrees, steps, steps)
	VPMULLW(blockAndColumn, count, count)
	VPHADDW(steps, count, sums)
	VPHADDW(excess, excess, excess)
	VPHADDW(excess, sums, sums)
	VPHADDW(sums, sums, sums)
	VPBLENDW(Imm(0x08), near, sums, sums)
	VPAND(filled, sums, sums)
	VPERMQ(Imm(0x08), sums, sums)

	Label("store")
	VMOVDQU(sums.AsX(), Mem{Base: tiles})
	ADDQ(Imm(16), tiles)
	ADDQ(Imm(pairBytes), column)
	DECQ(pairs)
	JNZ(LabelRef("pair"))
	VZEROUPPER()
	RET()
}
