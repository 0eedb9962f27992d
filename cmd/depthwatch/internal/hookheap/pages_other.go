//go:build !linux

package hookheap

func useHugePages() {}
