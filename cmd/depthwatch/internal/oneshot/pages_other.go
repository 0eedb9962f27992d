//go:build !linux

package oneshot

func useHugePages() {}
