// Command generate writes the AVX2 kernels. It is a module of its own, so that users of depthwatch
// do not depend on avo.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	reducePairs()
	build.Generate()
}
