//go:build !noasm

// The NEON twin of reduceLane in portable.go. A vector holds eight blocks side by side: VLD2 parts
// a row's even columns from its odd ones, so a block's four pixels share a lane of four registers.

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// General registers.
#define cellPtr   R0
#define tilesLeft R1
#define tilePtr   R2  // the tile's first pixel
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

// DOWN reads a tile of rays at x and y, moves both on, and leaves the downward parts of its upper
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

// KEEP lowers near to the depths in V8, in the lanes where rays k put them between Top and Floor.
#define KEEP(k) \
	UQADD(LEAST, 8, 9)           \
	VUSHR $1, V9.H8, V9.H8       \
	SQRDMULH(k, 9, 9)            \
	VSUB  top, V9.H8, V9.H8      \
	CMHI(SPAN, 9, 9)             \
	VORR  V9.B16, V8.B16, V8.B16 \
	VUMIN V8.H8, near, near

// SPREAD copies a field of the limits to every lane of a register.
#define SPREAD(field, v) \
	MOVH field(limitsPtr), R14 \
	VDUP R14, v

// func reduceTiles(cells *Cell, band *Band, limits *Limits, tiles int)
TEXT ·reduceTiles(SB), NOSPLIT, $0-32
	MOVD cells+0(FP), cellPtr
	MOVD band+8(FP), bandPtr
	MOVD limits+16(FP), limitsPtr
	MOVD tiles+24(FP), tilesLeft

	SPREAD(Limits_DownX, downX)
	SPREAD(Limits_DownY, downY)
	SPREAD(Limits_DownZ, downZ)
	SPREAD(Limits_Least, least)
	SPREAD(Limits_Top, top)
	SPREAD(Limits_Floor, span)
	VSUB top, span, span
	MOVD Band_Shift(bandPtr), R14
	NEG  R14, R14
	VDUP R14, shift

	MOVD Band_Pix(bandPtr), tilePtr
	MOVD Band_Stride(bandPtr), stride
	LSL  $1, stride
	MOVD Band_Rows(bandPtr), steps
	MADD steps, tilePtr, stride, nextBand
	LSR  $2, steps
	MOVD (Band_Upper+Rays_X)(bandPtr), upperX
	MOVD (Band_Upper+Rays_Y)(bandPtr), upperY
	MOVD (Band_Lower+Rays_X)(bandPtr), lowerX
	MOVD (Band_Lower+Rays_Y)(bandPtr), lowerY

tile:
	DOWN(upperX, upperY, kUpper, kLower)
	DOWN(lowerX, lowerY, stepUpper, stepLower)
	VSUB  kUpper, stepUpper, stepUpper
	VSUB  kLower, stepLower, stepLower
	SSHL(SHIFT, STEP_UPPER, STEP_UPPER)
	SSHL(SHIFT, STEP_LOWER, STEP_LOWER)
	VMOVI $0xff, V27.B16 // near is Empty
	MOVD  tilePtr, rowPtr
	MOVD  steps, stepsLeft

step:
	VLD2.P (rowPtr)(stride), [V0.H8, V1.H8]
	VLD2.P (rowPtr)(stride), [V2.H8, V3.H8]
	VLD2.P (rowPtr)(stride), [V4.H8, V5.H8]
	VLD2.P (rowPtr)(stride), [V6.H8, V7.H8]

	// A tile is read down its rows. Ask for as much of the next band, in the order of its addresses.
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

	// Four lanes make a cell, and the tile's two cells are stored together.
	UMINP(27, 27, 0)
	UMINP(0, 0, 0)
	VST1.P V0.S[0], 4(cellPtr)
	ADD    $(2*const_tileWidth), tilePtr
	SUB    $1, tilesLeft
	CBNZ   tilesLeft, tile
	RET
