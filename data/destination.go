package data

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// existingDataset lists the files of the data set in the output folder. It
// fails if writing there would cost a file that is not part of one.
func existingDataset(options *PrepareOptions) ([]string, error) {
	entries, err := os.ReadDir(options.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the data set needs a folder: %w", err)
	}
	var paths []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(options.Folder, entry.Name())
		graphs := graphFileName.FindStringSubmatch(name)
		isPairs := name == pairsFile(validSplit) || name == pairsFile(testSplit)
		stem, hasSuffix := strings.CutSuffix(name, changesSuffix)
		isTable := graphs != nil || hasSuffix && slices.Contains(splitNames[:], stem)
		switch {
		case graphs != nil && graphs[2] != "", shardName.MatchString(name):
			return nil, fmt.Errorf("%s would be read as part of the new data set; choose another folder", path)
		case !isTable && !isPairs:
		case isRegular(path) && !isInput(path, options) && (isTable && isTableFile(path) || isHeldOutFile(path)):
			paths = append(paths, path)
		case isTable || len(options.Pairs) > 0:
			return nil, fmt.Errorf("%s is in the way, and is an input or was not written by 'tanto prepare'; choose another folder", path)
		}
	}
	return paths, nil
}

func checkDestination(options *PrepareOptions) error {
	existing, err := existingDataset(options)
	if len(existing) > 0 && !options.Overwrite {
		return fmt.Errorf("%s already holds a data set; choose another folder, or replace it with --overwrite", options.Folder)
	}
	return err
}

func isInput(path string, options *PrepareOptions) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(options.inputs(), func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	})
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isTableFile tells graphs and changes from another program's train.arrow. One that is empty has nothing to lose.
func isTableFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	schema, _, err := table.Index(file)
	if err != nil {
		info, err := file.Stat()
		return err == nil && info.Size() == 0
	}
	return checkSchema(schema, "", requiredColumns) == nil || checkSchema(schema, "", requiredChangeColumns) == nil
}

func isHeldOutFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	return err == nil && unzipped.Comment == pairsComment
}

// replaceDataset puts unnamed files in the output folder, in place of the data set that is there.
func replaceDataset(options *PrepareOptions, files map[string]*os.File) error {
	if err := os.MkdirAll(options.Folder, 0o777); err != nil {
		return err
	}
	folder, err := os.Open(options.Folder)
	if err != nil {
		return err
	}
	defer folder.Close()
	// The lock keeps two runs from mixing their files. NFS cannot lock a folder, and goes without.
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	// The folder may have changed during a long run.
	if err := checkDestination(options); err != nil {
		return err
	}
	old, err := existingDataset(options)
	if err != nil {
		return err
	}
	// Naming a file can mean copying it, which must not fail after the old data set is gone.
	scratch, err := newScratchFolder(options.Folder)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for name, file := range files {
		if err := fileutil.SaveAs(file, filepath.Join(scratch, name)); err != nil {
			return err
		}
	}
	// The old training files are removed first, and the new ones arrive last. No data set opens
	// without them, so a crash in between cannot leave a partial one that opens.
	trainingFirst := func(a, b string) int {
		rank := func(path string) int { return strings.Index(filepath.Base(path), splitNames[trainSplit]) }
		return rank(b) - rank(a)
	}
	for _, path := range slices.SortedFunc(slices.Values(old), trainingFirst) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(slices.SortedFunc(maps.Keys(files), trainingFirst)) {
		if err := os.Rename(filepath.Join(scratch, name), filepath.Join(options.Folder, name)); err != nil {
			return err
		}
	}
	return nil
}

var scratchName = regexp.MustCompile(`^\.prepare-[0-9]+$`)

// newScratchFolder makes a hidden folder, after removing those that killed runs left.
func newScratchFolder(parent string) (string, error) {
	entries, _ := os.ReadDir(parent) // MkdirTemp reports a folder that cannot be used
	for _, entry := range entries {
		if entry.IsDir() && scratchName.MatchString(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // another user's leftovers do not stop this run
		}
	}
	return os.MkdirTemp(parent, ".prepare-")
}
