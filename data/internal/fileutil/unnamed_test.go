package fileutil

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAnUnnamedFileAppearsOnlyWhenSaved(t *testing.T) {
	for name, create := range map[string]func(string) (*os.File, error){
		"for a missing folder": func(folder string) (*os.File, error) { return CreateUnnamed(filepath.Join(folder, "a", "b")) },
		"without O_TMPFILE":    createUnlinked,
	} {
		folder := t.TempDir()
		file, err := create(folder)
		if err != nil {
			t.Fatal(err)
		}
		_, writeErr := file.WriteString("content")
		before, listErr := os.ReadDir(folder)
		path := filepath.Join(folder, "saved")
		saveErr := errors.Join(SaveAs(file, path), file.Close())
		saved, readErr := os.ReadFile(path)
		if err := errors.Join(writeErr, listErr, saveErr, readErr); err != nil || len(before) > 0 || string(saved) != "content" {
			t.Errorf("%s: the folder held %v, and then %q (%v)", name, before, saved, err)
		}
	}
}
