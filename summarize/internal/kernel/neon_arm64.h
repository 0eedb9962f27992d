// NEON instructions that the Go assembler lacks. They take register numbers in the assembler's usual
// order, so that X(m, n, d) is Vd = Vn op Vm.
#define THREE(opcode, m, n, d) WORD $((opcode) | ((m)<<16) | ((n)<<5) | (d))

// On eight 16-bit lanes.
#define SQRDMULH(m, n, d) THREE(0x6e60b400, m, n, d) // n ⊗ m
#define UQADD(m, n, d)    THREE(0x6e600c00, m, n, d) // n + m, stopping at 0xffff
#define CMHI(m, n, d)     THREE(0x6e603400, m, n, d) // all ones where n > m, unsigned
#define SSHL(m, n, d)     THREE(0x4e604400, m, n, d) // n << m, signed; right for a negative m
#define UMINP(m, n, d)    THREE(0x6e60ac00, m, n, d) // the lesser of each pair of lanes, n's first

// On four float32 lanes.
#define FADD4(m, n, d)  THREE(0x4e20d400, m, n, d)
#define FSUB4(m, n, d)  THREE(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d)  THREE(0x6e20dc00, m, n, d)
#define FDIV4(m, n, d)  THREE(0x6e20fc00, m, n, d)
#define FMIN4(m, n, d)  THREE(0x4ea0f400, m, n, d)
#define FMAX4(m, n, d)  THREE(0x4e20f400, m, n, d)
#define FCMGT4(m, n, d) THREE(0x6ea0e400, m, n, d) // all ones where n > m
#define FCMGE4(m, n, d) THREE(0x6e20e400, m, n, d) // all ones where n >= m
#define FABS4(n, d)     THREE(0x4ea0f800, 0, n, d)
#define UCVTF4(n, d)    THREE(0x6e21d800, 0, n, d) // from uint32
#define FCVTZS4(n, d)   THREE(0x4ea1b800, 0, n, d) // to int32, towards zero
