//go:build !noasm

// The NEON twin of reduceColumns in portable.go. A vector holds eight blocks side by side: VLD2 parts
// a row's even columns from its odd ones, so a block's four pixels share a lane of four registers.

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// General registers.
#define tilePtr   R0
#define pairsLeft R1
#define pairPtr   R2  // the pair's first pixel
#define rowPtr    R3
#define stride    R4  // in bytes
#define steps     R5
#define stepsLeft R6
#define upperX    R7
#define upperY    R8
#define lowerX    R9
#define lowerY    R10
#define nextBand  R11 // the next address to prefetch
#define bandPtr   R12
#define limitsPtr R13
#define blocksPtr R15 // room for a pair's blocks
#define keptPtr   R16

// Vector registers. Those that the instructions of neon_arm64.h take are also named by number.
// V0 to V7 hold pixels, and V8 and V9 are scratch.
#define DOWN_X 16
#define DOWN_Y 17
#define LEAST  18
#define SPAN   19 // Floor - Top
#define SHIFT  20 // -Shift
#define K_UPPER    21 // the downward part of the upper blocks' rays
#define K_LOWER    22
#define STEP_UPPER 23 // what one step adds to it
#define STEP_LOWER 24
#define downX     V16.H8
#define downY     V17.H8
#define least     V18.H8
#define span      V19.H8
#define shift     V20.H8
#define kUpper    V21.H8
#define kLower    V22.H8
#define stepUpper V23.H8
#define stepLower V24.H8
#define downZ     V25.H8
#define top       V26.H8
#define near      V27.H8
#define far       V28.H8
#define thickest  V29.H8
#define weights   V30.H8 // a block counts 1 in Tile.Blocks, and its column in Tile.Columns
#define deepest   V10.H8
#define uppers    V11.H8 // how many of the upper blocks agree
#define lowers    V12.H8
#define stepSum   V13.H8
#define excess    V14.H8

// DOWN reads a pair's rays at x and y, moves both on, and leaves the downward parts of its upper
// and lower blocks in two registers.
#define DOWN(x, y, upper, lower) \
	VLD2.P 32(x), [V0.H8, V1.H8] \
	VLD2.P 32(y), [V2.H8, V3.H8] \
	SQRDMULH(DOWN_X, 0, 0)       \
	SQRDMULH(DOWN_X, 1, 1)       \
	SQRDMULH(DOWN_Y, 2, 2)       \
	SQRDMULH(DOWN_Y, 3, 3)       \
	VADD   V2.H8, V0.H8, V0.H8   \
	VADD   V3.H8, V1.H8, V1.H8   \
	VADD   downZ, V0.H8, upper   \
	VADD   downZ, V1.H8, lower

// SECOND leaves in V8 the second least of a, b, c and d, less Least. It overwrites them.
#define SECOND(a, b, c, d) \
	VSUB  least, a, a          \
	VSUB  least, b, b          \
	VSUB  least, c, c          \
	VSUB  least, d, d          \
	VUMIN a, c, V8.H8          \
	VUMIN b, d, V9.H8          \
	VUMAX a, c, a              \
	VUMAX b, d, b              \
	VUMAX V8.H8, V9.H8, V8.H8  \
	VUMIN a, b, a              \
	VUMIN a, V8.H8, V8.H8

// KEEP lowers near to the depths in V8, in the lanes where rays k put them between Top and Floor,
// and keeps them for AGREE.
#define KEEP(k) \
	UQADD(LEAST, 8, 9)           \
	VUSHR $1, V9.H8, V9.H8       \
	SQRDMULH(k, 9, 9)            \
	VSUB  top, V9.H8, V9.H8      \
	CMHI(SPAN, 9, 9)             \
	VORR  V9.B16, V8.B16, V8.B16 \
	VUMIN V8.H8, near, near      \
	VST1.P [V8.H8], 16(keptPtr)

// AGREE counts the blocks of a register that lie on the nearest surface. It overwrites them.
#define AGREE(blocks, bytes, count) \
	VSUB  near, blocks, blocks   \
	VUMIN deepest, blocks, V9.H8 \
	VCMEQ blocks, V9.H8, V9.H8   \
	VSUB  V9.H8, count, count    \
	VAND  V9.B16, bytes, bytes   \
	VADD  blocks, excess, excess

// SPREAD copies a field of the limits to every lane of a register.
#define SPREAD(field, v) \
	MOVH field(limitsPtr), R14 \
	VDUP R14, v

// func reducePairs(tiles *Tile, band *Band, limits *Limits, pairs int)
TEXT ·reducePairs(SB), NOSPLIT, $256-32
	MOVD tiles+0(FP), tilePtr
	MOVD band+8(FP), bandPtr
	MOVD limits+16(FP), limitsPtr
	MOVD pairs+24(FP), pairsLeft

	SPREAD(Limits_DownX, downX)
	SPREAD(Limits_DownY, downY)
	SPREAD(Limits_DownZ, downZ)
	SPREAD(Limits_Least, least)
	SPREAD(Limits_Top, top)
	SPREAD(Limits_Floor, span)
	SPREAD(Limits_Far, far)
	MOVD $const_maxThickness, R14
	VDUP R14, thickest
	MOVD $0x0301020101010001, R14
	VDUP R14, V30.D2
	MOVD $blocks-256(SP), blocksPtr
	VSUB top, span, span
	MOVD Band_Shift(bandPtr), R14
	NEG  R14, R14
	VDUP R14, shift

	MOVD Band_Pix(bandPtr), pairPtr
	MOVD Band_Stride(bandPtr), stride
	LSL  $1, stride
	MOVD Band_Rows(bandPtr), steps
	MADD steps, pairPtr, stride, nextBand
	LSR  $2, steps
	MOVD (Band_Upper+Rays_X)(bandPtr), upperX
	MOVD (Band_Upper+Rays_Y)(bandPtr), upperY
	MOVD (Band_Lower+Rays_X)(bandPtr), lowerX
	MOVD (Band_Lower+Rays_Y)(bandPtr), lowerY

pair:
	DOWN(upperX, upperY, kUpper, kLower)
	DOWN(lowerX, lowerY, stepUpper, stepLower)
	VSUB  kUpper, stepUpper, stepUpper
	VSUB  kLower, stepLower, stepLower
	SSHL(SHIFT, STEP_UPPER, STEP_UPPER)
	SSHL(SHIFT, STEP_LOWER, STEP_LOWER)
	VMOVI $0xff, V27.B16 // near is none
	MOVD  blocksPtr, keptPtr
	MOVD  pairPtr, rowPtr
	MOVD  steps, stepsLeft

step:
	VLD2.P (rowPtr)(stride), [V0.H8, V1.H8]
	VLD2.P (rowPtr)(stride), [V2.H8, V3.H8]
	VLD2.P (rowPtr)(stride), [V4.H8, V5.H8]
	VLD2.P (rowPtr)(stride), [V6.H8, V7.H8]

	// A pair is read down its rows. Ask for as much of the next band, in the order of its addresses.
	PRFM (nextBand), PLDL2KEEP
	PRFM 64(nextBand), PLDL2KEEP
	ADD  $128, nextBand

	SECOND(V0.H8, V1.H8, V2.H8, V3.H8)
	KEEP(K_UPPER)
	SECOND(V4.H8, V5.H8, V6.H8, V7.H8)
	KEEP(K_LOWER)
	VADD stepUpper, kUpper, kUpper
	VADD stepLower, kLower, kLower
	SUB  $1, stepsLeft
	CBNZ stepsLeft, step

	// Most pairs are empty.
	CMHI(28, 27, 0)
	VMOV V0.D[0], R14
	VMOV V0.D[1], R17
	AND  R14, R17
	CMN  $1, R17
	BNE  filled
	STP.P (ZR, ZR), 16(tilePtr)
	B    next

filled:
	// Four lanes make a tile. Spread each tile's nearest block over its lanes, and keep both in V15.
	UMINP(27, 27, 0)
	UMINP(0, 0, 15)
	VZIP1 V15.H8, V15.H8, V0.H8
	VZIP1 V0.H8, V0.H8, near
	VADD  least, near, deepest
	VUSHR $const_thickness, deepest, deepest
	VUMIN thickest, deepest, deepest
	VMOVI $0, V11.B16
	VMOVI $0, V12.B16
	VMOVI $0, V13.B16
	VMOVI $0, V14.B16

	// Go back up the blocks. Adding the count so far at each step sums the steps' numbers.
agree:
	SUB  $32, keptPtr
	VLD1 (keptPtr), [V0.H8, V1.H8]
	VADD uppers, stepSum, stepSum
	VADD lowers, stepSum, stepSum
	AGREE(V0.H8, V0.B16, uppers)
	AGREE(V1.H8, V1.B16, lowers)
	CMP  blocksPtr, keptPtr
	BNE  agree

	// Add up each four lanes into the fields of their tile.
	VADD  stepSum, stepSum, stepSum
	VADD  lowers, stepSum, stepSum
	VADD  lowers, uppers, uppers
	MUL8(30, 11, 11)
	VADDP stepSum, uppers, V0.H8
	VADDP excess, excess, V1.H8
	VADDP V1.H8, V0.H8, V0.H8   // both tiles' counts, rows and excesses
	VMOV  V15.S[0], V0.S[3]
	VUZP1 V0.H8, V0.H8, V1.H8
	VUZP2 V0.H8, V0.H8, V2.H8
	VZIP1 V2.D2, V1.D2, V0.D2
	CMHI(28, 27, 1)
	VAND  V0.B16, V1.B16, V1.B16
	VEOR  V0.B16, V1.B16, V0.B16 // a tile beyond Far is empty
	VST1.P [V0.H8], 16(tilePtr)

next:
	ADD    $(2*const_pairWidth), pairPtr
	SUB    $1, pairsLeft
	CBNZ   pairsLeft, pair
	RET
