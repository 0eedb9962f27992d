// Command generate writes the amd64 kernels. It is a module of its own, so that users of depthwatch
// do not depend on avo.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	tables := newTables()
	reduceGroups("reduceAVX2", &avx2{}, tables)
	reduceGroups("reduceAVX512", &avx512{}, tables)
	build.Generate()
}
