package data

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// shardName matches one of the files that [Pack] cuts a changes table into.
var shardName = regexp.MustCompile(`^(train|valid)-[0-9]{4,}\.changes\.arrow$`)

func shardFile(s split, number int) string {
	return fmt.Sprintf("%s-%04d%s", splitNames[s], number, changesSuffix)
}

// packKey, in the footer of every shard, holds the number of training shards, that of validation
// shards, and a hash of the changes. So any one shard tells which others there must be.
const packKey, packFormat = "tanto.pack", "%d %d %s"

// HasChanges reports whether a folder has changes of a split, from [Prepare] or from [Pack].
// It is true of a pack that lacks files, so that reading it gives the error that names them.
func HasChanges(folder, split string) bool {
	_, err := changesFiles(folder, split)
	return !errors.Is(err, os.ErrNotExist)
}

// StampChanges identifies the content of a split's changes without reading them all, so that
// what is derived from them can tell when it is stale. For a split without changes, the error is [os.ErrNotExist].
func StampChanges(folder, split string) (string, error) {
	paths, err := changesFiles(folder, split)
	if err != nil {
		return "", err
	}
	stamps := make([]string, len(paths))
	for i, path := range paths {
		if stamps[i], err = table.Stamp(path); err != nil {
			return "", err
		}
	}
	if len(stamps) == 1 {
		return stamps[0], nil
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(stamps, " ")))), nil
}

// changesFiles lists a split's one table, or its shards in order.
func changesFiles(folder, name string) ([]string, error) {
	wanted := slices.Index(splitNames[:], name)
	if wanted < 0 {
		return nil, fmt.Errorf("unknown split %q; use train, valid or test", name)
	}
	shards, err := readPack(folder)
	if err != nil {
		return nil, err
	}
	whole := filepath.Join(folder, name+changesSuffix)
	switch _, err := os.Stat(whole); {
	case len(shards[wanted]) == 0 && err != nil:
		return nil, fmt.Errorf("read changes, which 'tanto prepare' writes: %w", err)
	case len(shards[wanted]) == 0:
		return []string{whole}, nil
	case err == nil:
		return nil, fmt.Errorf("%s and %s both hold the %s changes; keep them in separate folders", whole, shards[wanted][0], name)
	}
	return shards[wanted], nil
}

// readPack lists the shards in a folder by split, if there are any. They must be all those of one pack.
func readPack(folder string) (shards [len(splitNames)][]string, err error) {
	entries, _ := os.ReadDir(folder) // looking for the whole table reports a folder that cannot be read
	var first, pack string
	for _, entry := range entries {
		if !shardName.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		switch own, err := packOf(path); {
		case err != nil:
			return shards, fmt.Errorf("%s: %v", path, err) // not wrapped, lest a dangling link pass for a split without changes
		case first == "":
			first, pack = path, own
		case own != pack:
			return shards, fmt.Errorf("%s and %s are of different packs; keep each pack in a folder of its own", first, path)
		}
	}
	if first == "" {
		return shards, nil
	}
	var counts [len(splitNames)]int
	if _, err := fmt.Sscanf(pack, packFormat, &counts[trainSplit], &counts[validSplit], new(string)); err != nil {
		return shards, fmt.Errorf("%s was not written by 'tanto pack'", first)
	}
	for s, count := range counts {
		for number := 1; number <= count; number++ {
			path := filepath.Join(folder, shardFile(split(s), number))
			if !fileutil.Exists(path) {
				return shards, fmt.Errorf("%s is missing; copy all %d files that 'tanto pack' wrote", path, counts[trainSplit]+counts[validSplit])
			}
			shards[s] = append(shards[s], path)
		}
	}
	return shards, nil
}

func packOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if _, _, err := table.Index(file); err != nil {
		return "", err
	}
	return table.FooterMetadata(file)[packKey], nil
}
