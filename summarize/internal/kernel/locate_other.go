//go:build !(amd64 || arm64) || noasm

package kernel

// SelectLocate returns the second kernel, which has no vector twin in this build.
func SelectLocate(bool) LocateFunc { return PortableLocate }
