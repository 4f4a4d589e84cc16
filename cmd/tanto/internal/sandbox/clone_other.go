//go:build !darwin

package sandbox

func cloneFile(from, to string) error { return copyFile(from, to) }
