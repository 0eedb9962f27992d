// NEON instructions that the Go assembler lacks. They take register numbers in the assembler's usual
// order, so that X(m, n, d) is Vd = Vn op Vm.
#define THREE(opcode, m, n, d) WORD $((opcode) | ((m)<<16) | ((n)<<5) | (d))

// On eight 16-bit lanes.
#define SQRDMULH(m, n, d) THREE(0x6e60b400, m, n, d) // n ⊗ m
#define UQADD(m, n, d)    THREE(0x6e600c00, m, n, d) // n + m, stopping at 0xffff
#define CMHI(m, n, d)     THREE(0x6e603400, m, n, d) // all ones where n > m, unsigned
#define SSHL(m, n, d)     THREE(0x4e604400, m, n, d) // n << m, signed; right for a negative m
#define UMINP(m, n, d)    THREE(0x6e60ac00, m, n, d) // the lesser of each pair of lanes, n's first
#define MUL8(m, n, d)     THREE(0x4e609c00, m, n, d) // n × m
