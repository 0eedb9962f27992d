//go:build !noasm

// The NEON twin of PortableLocate, four cells at a time.

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// General registers.
#define spotsPtr R0
#define nearPtr  R1
#define rayXPtr  R2
#define rayYPtr  R3
#define axisX    R4
#define axisY    R5
#define axisZ    R6
#define outPtr   R7 // at this group's part of Spots.X
#define index    R8 // of the group's first cell
#define solid    R9
#define inWay    R10

// Vector registers, by number. V0 to V3 are scratch, and V8 holds 1, 2, 4 and 8.
#define DEPTH 4
#define RAY_X 5
#define RAY_Y 6
#define SOLID 7
#define X     9
#define Y     10
#define ASIDE 11

// The last six fields of Placing, in their order.
#define LEAST      16
#define DEEPEST    17
#define REACH      18
#define HALF_WIDTH 19
#define BODY       20
#define BLUR       21

// The numbers of Square.
#define ZERO        22
#define ONE         23
#define EYE         24
#define HORIZON     25
#define COLUMNS_PER 26
#define MIDDLE      27
#define LAST_ROW    28
#define LAST_COLUMN 29

// CONSTANT fills a register with an integer as float32. It takes the register's name and its number.
#define CONSTANT(value, name, number) \
	MOVD $(value), R11 \
	VDUP R11, name.S4  \
	UCVTF4(number, number)

// AT is Axis.at for the axis at a pointer.
#define AT(axis, result) \
	VLD4R (axis), [V0.S4, V1.S4, V2.S4, V3.S4] \
	FMUL4(RAY_X, 2, 2) \
	FMUL4(RAY_Y, 3, 3) \
	FADD4(2, 1, 1)     \
	FADD4(3, 1, 1)     \
	FMUL4(DEPTH, 1, 1) \
	FADD4(1, 0, result)

// BITS leaves in R11 a bit for each lane of a mask.
#define BITS(mask) \
	VAND  V8.B16, mask.B16, V0.B16 \
	VADDV V0.S4, V0                \
	VMOV  V0.S[0], R11

// func locateBatch(spots *Spots, cells *Cells, placing *Placing)
TEXT ·locateBatch(SB), NOSPLIT, $0-24
	MOVD spots+0(FP), spotsPtr
	MOVD cells+8(FP), R11
	MOVD Cells_Near(R11), nearPtr
	MOVD Cells_X(R11), rayXPtr
	MOVD Cells_Y(R11), rayYPtr

	MOVD    placing+16(FP), R11
	ADD     $Placing_X, R11, axisX
	ADD     $Placing_Y, R11, axisY
	ADD     $Placing_Z, R11, axisZ
	ADD     $Placing_Least, R11
	VLD4R.P 16(R11), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD2R   (R11), [V20.S4, V21.S4]

	CONSTANT(0, V22, ZERO)
	CONSTANT(1, V23, ONE)
	CONSTANT(const_chartEye, V24, EYE)
	CONSTANT(const_horizonRow, V25, HORIZON)
	CONSTANT(const_columnsPer, V26, COLUMNS_PER)
	CONSTANT(const_ChartColumns/2, V27, MIDDLE)
	CONSTANT(const_ChartRows-1, V28, LAST_ROW)
	CONSTANT(const_ChartColumns-1, V29, LAST_COLUMN)
	VMOVQ $0x0000000200000001, $0x0000000800000004, V8

	MOVD spotsPtr, outPtr
	MOVD ZR, index
	MOVD ZR, solid
	MOVD ZR, inWay

group:
	VLD1.P 8(nearPtr), [V4.H4]
	VLD1.P 16(rayXPtr), [V5.S4]
	VLD1.P 16(rayYPtr), [V6.S4]
	VUXTL  V4.H4, V4.S4
	UCVTF4(DEPTH, DEPTH)
	FADD4(LEAST, DEPTH, DEPTH)
	FCMGT4(DEPTH, DEEPEST, SOLID)
	BITS(V7)
	CBZ    R11, next // most groups are empty

	AT(axisX, X)
	AT(axisY, Y)
	AT(axisZ, 0)
	FCVTZS4(0, 0)
	FCVTZS4(X, 1)
	FCVTZS4(Y, 2)
	FMOVQ F1, Spots_X(outPtr)
	FMOVQ F2, Spots_Y(outPtr)
	FMOVQ F0, Spots_Z(outPtr)

	// A cell is solid if it is within reach and not the robot's own body.
	FABS4(Y, ASIDE)
	FSUB4(HALF_WIDTH, ASIDE, ASIDE)
	FMAX4(ASIDE, X, 0)
	FCMGE4(BODY, 0, 0)
	FCMGE4(X, REACH, 1)
	VAND V0.B16, V7.B16, V7.B16
	VAND V1.B16, V7.B16, V7.B16
	BITS(V7)
	LSL  index, R11
	ORR  R11, solid

	FMUL4(BLUR, DEPTH, 1)
	FCMGT4(ASIDE, 1, 1)
	VAND V7.B16, V1.B16, V1.B16
	BITS(V1)
	LSL  index, R11
	ORR  R11, inWay

	// Square, with the nearness in V0, the row in V1 and the column in V2.
	FMAX4(ZERO, X, X)
	FADD4(EYE, X, 0)
	FDIV4(0, ONE, 0)
	FMUL4(0, X, 1)
	FMUL4(HORIZON, 1, 1)
	FMIN4(LAST_ROW, 1, 1)
	FMUL4(0, Y, 2)
	FMUL4(COLUMNS_PER, 2, 2)
	FADD4(MIDDLE, 2, 2)
	FMAX4(ZERO, 2, 2)
	FMIN4(LAST_COLUMN, 2, 2)
	FCVTZS4(1, 1)
	FCVTZS4(2, 2)
	VSHL  $6, V1.S4, V1.S4 // times ChartColumns
	VADD  V2.S4, V1.S4, V1.S4
	FMOVQ F1, Spots_Square(outPtr)

next:
	ADD $16, outPtr
	ADD $4, index
	CMP $const_Batch, index
	BNE group

	MOVD solid, Spots_Solid(spotsPtr)
	MOVD inWay, Spots_InWay(spotsPtr)
	RET
