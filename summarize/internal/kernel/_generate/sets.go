package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// set is what differs between the instruction sets. A vector holds words, eight to a tile.
type set interface {
	bytes() int
	vector() VecVirtual
	// begin is called once, with the span of an obstacle's product in each word.
	begin(top, floor VecVirtual, t *tables)
	fill(v VecVirtual)
	move(from, to Op)
	clear(v VecVirtual)
	// meet returns each block's two columns: upper blocks in the even words, and lower ones in the odd.
	meet(upper, lower VecVirtual) (own, other VecVirtual)
	// dropOutside makes all ones of the words whose product is not in the span.
	dropOutside(product, words VecVirtual)
	// jumpIfAllAbove jumps unless some word is at most its limit.
	jumpIfAllAbove(words, limits VecVirtual, label string)
	// tally counts the words that are at most their limits, and adds them up.
	tally(words, limits, count, sum VecVirtual)
	// clearAbove clears the words of v where others are above their limits.
	clearAbove(words, limits, v VecVirtual)
	// pack moves the first eight bytes of each tile together, and returns them.
	pack(v VecVirtual) Op
}

type avx2 struct{ origin, span, swap VecVirtual }

func (*avx2) bytes() int         { return 32 }
func (*avx2) vector() VecVirtual { return YMM() }
func (*avx2) fill(v VecVirtual)  { VPCMPEQW(v, v, v) }
func (*avx2) clear(v VecVirtual) { VPXOR(v, v, v) }
func (*avx2) move(from, to Op)   { VMOVDQU(from, to) }

func (a *avx2) begin(top, floor VecVirtual, t *tables) {
	Comment("AVX2 compares only signed words, so the unsigned test of the span is shifted by 0x8000.")
	sign := YMM()
	a.fill(sign)
	VPSLLW(Imm(15), sign, sign)
	VPXOR(sign, top, top)
	VPSUBW(top, floor, floor)
	a.origin, a.span, a.swap = top, floor, YMM()
	VMOVDQU(t.swapPairs, a.swap)
}

func (a *avx2) meet(upper, lower VecVirtual) (own, other VecVirtual) {
	own = YMM()
	VPBLENDW(Imm(0xaa), lower, upper, own)
	VPBLENDW(Imm(0x55), lower, upper, upper)
	VPSHUFB(a.swap, upper, upper)
	return own, upper
}

func (a *avx2) dropOutside(product, words VecVirtual) {
	VPSUBW(a.origin, product, product)
	VPCMPGTW(a.span, product, product)
	VPOR(product, words, words)
}

func (*avx2) atMost(words, limits VecVirtual) VecVirtual {
	holds := YMM()
	VPMINUW(limits, words, holds)
	VPCMPEQW(words, holds, holds)
	return holds
}

func (a *avx2) jumpIfAllAbove(words, limits VecVirtual, label string) {
	holds := a.atMost(words, limits)
	VPTEST(holds, holds)
	JZ(LabelRef(label))
}

func (a *avx2) tally(words, limits, count, sum VecVirtual) {
	holds := a.atMost(words, limits)
	VPSUBW(holds, count, count)
	VPAND(holds, words, words)
	VPADDW(words, sum, sum)
}

func (a *avx2) clearAbove(words, limits, v VecVirtual) { VPAND(a.atMost(words, limits), v, v) }

func (*avx2) pack(v VecVirtual) Op {
	VPERMQ(Imm(0x08), v, v)
	return v.AsX()
}

type avx512 struct {
	top, span, ones, evens VecVirtual
	odd                    OpmaskVirtual
}

func (*avx512) bytes() int          { return 64 }
func (*avx512) vector() VecVirtual  { return ZMM() }
func (a *avx512) fill(v VecVirtual) { VMOVDQA64(a.ones, v) }
func (*avx512) clear(v VecVirtual)  { VPXORQ(v, v, v) }
func (*avx512) move(from, to Op)    { VMOVDQU64(from, to) }

func (a *avx512) begin(top, floor VecVirtual, t *tables) {
	a.top, a.span, a.ones, a.evens, a.odd = top, floor, ZMM(), ZMM(), K()
	VPSUBW(top, floor, floor)
	VPTERNLOGQ(Imm(0xff), a.ones, a.ones, a.ones)
	VMOVDQU64(t.evens, a.evens)
	VPTESTMW(t.lowerBlocks, a.ones, a.odd)
}

func (a *avx512) meet(upper, lower VecVirtual) (own, other VecVirtual) {
	own = ZMM()
	VPBLENDMW(lower, upper, a.odd, own)
	VPSHLDD(Imm(16), upper, lower, upper)
	return own, upper
}

func (*avx512) atMost(words, limits VecVirtual) OpmaskVirtual {
	const lessOrEqual = 2
	holds := K()
	VPCMPUW(Imm(lessOrEqual), limits, words, holds)
	return holds
}

func (a *avx512) dropOutside(product, words VecVirtual) {
	VPSUBW(a.top, product, product)
	VPBLENDMW(words, a.ones, a.atMost(product, a.span), words)
}

func (a *avx512) jumpIfAllAbove(words, limits VecVirtual, label string) {
	holds := a.atMost(words, limits)
	KORTESTD(holds, holds)
	JZ(LabelRef(label))
}

func (a *avx512) tally(words, limits, count, sum VecVirtual) {
	holds := a.atMost(words, limits)
	VPSUBW(a.ones, count, holds, count)
	VPADDW(words, sum, holds, sum)
}

func (a *avx512) clearAbove(words, limits, v VecVirtual) { VMOVDQU16_Z(v, a.atMost(words, limits), v) }

func (a *avx512) pack(v VecVirtual) Op {
	VPERMQ(v, a.evens, v)
	return v.AsY()
}
