package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
)

const (
	checksumKey       = "sha256"
	firstWithChecksum = 2 // version
	// noChecksum in the checksum's place says that the file was changed on purpose.
	noChecksum = "none"
)

// checksum covers the other metadata and then the tensors, each in the order of their names.
// It ignores how they are laid out, so it survives another program's saving them again.
func checksum(header map[string]string, tensors map[string][]byte) string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(header)) {
		if key != checksumKey {
			hash.Write([]byte(key + header[key]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		hash.Write([]byte(name))
		hash.Write(tensors[name])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (f *File) verify(header map[string]string) error {
	if header[checksumKey] == noChecksum {
		return nil
	}
	contents := map[string][]byte{}
	for name, info := range f.tensors {
		contents[name] = f.body[info.DataOffsets[0]:info.DataOffsets[1]]
	}
	if checksum(header, contents) != header[checksumKey] {
		return errors.New(`the file is damaged or was altered: it does not match its sha256 checksum; if you changed it on purpose, set "sha256" to "none" in its metadata`)
	}
	return nil
}
