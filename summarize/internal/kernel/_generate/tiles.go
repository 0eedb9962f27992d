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
	stepRows, maxSteps      = 4, 8
	thickness, maxThickness = 4, 1023
)

const cacheLine, widest = 64, 64 // bytes

// tables are constants as wide as the widest vector.
type tables struct{ swapPairs, blockAndColumn, lowerBlocks, thickest, evens Mem }

func newTables() *tables {
	quads := func(name string, quad func(i uint64) uint64) Mem {
		table := GLOBL(name, RODATA|NOPTR)
		for i := range uint64(widest / 8) {
			DATA(int(8*i), U64(quad(i)))
		}
		return table
	}
	// Each tile has the same eight words.
	words := func(name string, word func(i uint64) uint64) Mem {
		return quads(name, func(quad uint64) uint64 {
			i := 4 * (quad % 2)
			return word(i) | word(i+1)<<16 | word(i+2)<<32 | word(i+3)<<48
		})
	}
	return &tables{
		swapPairs:      words("swapPairs", func(i uint64) uint64 { return 0x0100 + 0x0202*(i^1) }),
		blockAndColumn: words("blockAndColumn", func(i uint64) uint64 { return 1 + i/2<<8 }),
		lowerBlocks:    words("lowerBlocks", func(i uint64) uint64 { return i & 1 }),
		thickest:       words("thickest", func(uint64) uint64 { return maxThickness }),
		evens:          quads("evens", func(i uint64) uint64 { return 2 * i }),
	}
}

// reduceGroups emits the twin of kernel.Portable, for a vector of columns and four rows at a time.
func reduceGroups(name string, s set, t *tables) {
	TEXT(name, NOSPLIT, "func(tiles, band, limits *byte, groups int)")
	tiles := Load(Param("tiles"), GP64())
	band := Mem{Base: Load(Param("band"), GP64())}
	limits := Mem{Base: Load(Param("limits"), GP64())}
	groups := Load(Param("groups"), GP64())
	size := Imm(uint64(s.bytes()))

	broadcast := func(offset int) VecVirtual {
		v := s.vector()
		VPBROADCASTW(limits.Offset(offset), v)
		return v
	}
	load := func(offset int) GPVirtual {
		r := GP64()
		MOVQ(band.Offset(offset), r)
		return r
	}
	// apply returns the result of an instruction in a new vector.
	apply := func(instruction func(...Op), operands ...Op) VecVirtual {
		v := s.vector()
		instruction(append(operands, v)...)
		return v
	}

	Comment("The blocks of a group are kept on the stack, aligned.")
	blocks := GP64()
	LEAQ(AllocLocal((maxSteps+1)*s.bytes()).Offset(s.bytes()-1), blocks)
	ANDQ(I8(-s.bytes()), blocks)

	s.begin(broadcast(top), broadcast(floor), t)
	leasts, downXs, downYs := broadcast(least), broadcast(downX), broadcast(downY)
	pix, stride, ahead, column := load(bandPix), load(bandStride), load(bandRows), GP64()
	ADDQ(stride, stride)
	IMULQ(stride, ahead)
	ADDQ(pix, ahead)
	XORQ(column, column)

	Label("group")
	down := func(rays int) VecVirtual {
		x := apply(VPMULHRSW, Mem{Base: load(rays + raysX), Index: column, Scale: 1}, downXs)
		y := apply(VPMULHRSW, Mem{Base: load(rays + raysY), Index: column, Scale: 1}, downYs)
		return apply(VPADDW, broadcast(downZ), apply(VPADDW, y, x))
	}
	k, step, shift := down(bandUpper), down(bandLower), XMM()
	VPSUBW(k, step, step)
	VMOVQ(band.Offset(bandShift), shift)
	VPSRAW(shift, step, step)

	near := s.vector()
	s.fill(near)
	row, rows, kept := GP64(), load(bandRows), GP64()
	MOVQ(blocks, kept)
	LEAQ(Mem{Base: pix, Index: column, Scale: 1}, row)

	Label("step")
	Comment("Fetch the next band in address order, which the hardware cannot guess from our strides.")
	for line := 0; line < stepRows*s.bytes(); line += cacheLine {
		PREFETCHT0(Mem{Base: ahead, Disp: line})
	}
	ADDQ(U32(stepRows*s.bytes()), ahead)

	Comment("Sort each column of each block.")
	sortRows := func() (nearer, farther VecVirtual) {
		a, b := s.vector(), s.vector()
		s.move(Mem{Base: row}, a)
		s.move(Mem{Base: row, Index: stride, Scale: 1}, b)
		LEAQ(Mem{Base: row, Index: stride, Scale: 2}, row)
		VPSUBW(leasts, a, a)
		VPSUBW(leasts, b, b)
		return apply(VPMINUW, a, b), apply(VPMAXUW, a, b)
	}
	upperNear, upperFar := sortRows()
	lowerNear, lowerFar := sortRows()

	Comment("Meet each block's two columns.")
	meet := func(upper, lower VecVirtual, combine func(...Op)) VecVirtual {
		own, other := s.meet(upper, lower)
		return apply(combine, own, other)
	}
	second := apply(VPMINUW, meet(upperNear, lowerNear, VPMAXUW), meet(upperFar, lowerFar, VPMINUW))
	half := apply(VPSRLW, Imm(1), apply(VPADDUSW, leasts, second))

	Comment("A block that is no obstacle becomes all ones.")
	s.dropOutside(apply(VPMULHRSW, k, half), second)
	VPMINUW(second, near, near)
	s.move(second, Mem{Base: kept})
	ADDQ(size, kept)

	VPADDW(step, k, k)
	SUBQ(Imm(stepRows), rows)
	JNZ(LabelRef("step"))

	Comment("Most groups are empty.")
	sums, fars := s.vector(), broadcast(far)
	s.clear(sums)
	s.jumpIfAllAbove(near, fars, "store")

	Comment("Spread each tile's nearest block over its words.")
	VPMINUW(apply(VPSHUFD, Imm(0x4e), near), near, near)
	VPMINUW(apply(VPSHUFD, Imm(0xb1), near), near, near)
	VPMINUW(apply(VPSHUFB, t.swapPairs, near), near, near)

	Comment("Go back up the blocks. Adding the count so far at each step sums the steps' numbers.")
	deepest := apply(VPMINUW, t.thickest, apply(VPSRLW, Imm(thickness), apply(VPADDW, leasts, near)))
	count, steps, excess := s.vector(), s.vector(), s.vector()
	for _, sum := range []VecVirtual{count, steps, excess} {
		s.clear(sum)
	}
	Label("agree")
	SUBQ(size, kept)
	deeper := s.vector()
	s.move(Mem{Base: kept}, deeper)
	VPSUBW(near, deeper, deeper)
	VPADDW(count, steps, steps)
	s.tally(deeper, deepest, count, excess)
	CMPQ(kept, blocks)
	JNE(LabelRef("agree"))

	Comment("Add up each tile's words into its fields.")
	VPADDW(steps, steps, steps)
	VPADDW(apply(VPMULLW, t.lowerBlocks, count), steps, steps)
	VPMULLW(t.blockAndColumn, count, count)
	fold := func(low, high func(...Op), a, b VecVirtual) VecVirtual {
		return apply(VPADDW, apply(low, b, a), apply(high, b, a))
	}
	halves := fold(VPUNPCKLDQ, VPUNPCKHDQ, fold(VPUNPCKLWD, VPUNPCKHWD, count, steps), fold(VPUNPCKLWD, VPUNPCKHWD, excess, sums))
	VPADDW(apply(VPSHUFD, Imm(0x4e), halves), halves, sums)
	VPADDW(apply(VPSLLQ, Imm(48), near), sums, sums)
	s.clearAbove(near, fars, sums)

	Label("store")
	VMOVDQU(s.pack(sums), Mem{Base: tiles})
	ADDQ(Imm(uint64(s.bytes()/2)), tiles)
	ADDQ(size, column)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}
