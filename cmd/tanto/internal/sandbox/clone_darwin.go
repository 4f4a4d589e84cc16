package sandbox

import "golang.org/x/sys/unix"

// cloneFile shares the blocks on APFS.
func cloneFile(from, to string) error {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil {
		return nil
	}
	return copyFile(from, to)
}
