package data

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// The ends of the file names in Katana's and Hoppity's data, before the extension.
const (
	buggySuffix = "_buggy"
	fixedSuffix = "_fixed"
)

// listFolderPairs returns, for each NAME_buggy.js under a folder that has a
// NAME_fixed.js, the relative path NAME.js. It counts the files that lack their partner.
func listFolderPairs(folder string) (names []string, lone int, err error) {
	sides := map[string]int{}
	// The separator lets the walk enter a folder that is a link.
	err = filepath.WalkDir(folder+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		// Archives made on macOS hold a ._NAME beside each file.
		if _, isSource := slicer.LanguageOf(file); err != nil || entry.IsDir() || !isSource || strings.HasPrefix(entry.Name(), "._") {
			return err
		}
		file, err = filepath.Rel(folder, file)
		extension := filepath.Ext(file)
		for _, suffix := range []string{buggySuffix, fixedSuffix} {
			if stem, found := strings.CutSuffix(filepath.ToSlash(file), suffix+extension); found {
				if sides[stem+extension]++; sides[stem+extension] == 2 {
					names = append(names, stem+extension)
				}
			}
		}
		return err
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s is a folder, but has no NAME_buggy.js with a NAME_fixed.js, nor Tasks and Solutions; name the pairs files in it", folder)
	}
	return names, len(sides) - len(names), err
}

func readFolderPairs(folder string) iter.Seq2[Pair, error] {
	if sets := codRepSets(folder); len(sets) > 0 {
		return readCodRep(sets)
	}
	return func(yield func(Pair, error) bool) {
		names, _, err := listFolderPairs(folder)
		if err != nil {
			yield(Pair{}, err)
			return
		}
		for _, name := range names {
			stem := strings.TrimSuffix(name, path.Ext(name))
			read := func(suffix string) (string, error) {
				content, err := ReadFile(filepath.Join(folder, stem+suffix+path.Ext(name)), MaxRecordBytes)
				return asUnicode(string(content)), err
			}
			buggy, buggyErr := read(buggySuffix)
			fixed, fixedErr := read(fixedSuffix)
			if err := cmp.Or(buggyErr, fixedErr); err != nil {
				yield(Pair{}, err)
				return
			}
			if !yield(Pair{ID: asUnicode(strings.TrimSuffix(name, ".js")), Buggy: buggy, Fixed: fixed, Path: asUnicode(name)}, nil) {
				return
			}
		}
	}
}

// asUnicode replaces what JSON and Arrow cannot hold, such as a comment's Latin-1 letters.
func asUnicode(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
