package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Ignored returns the untracked files and folders of a work tree that git ignores, by their
// absolute paths. An ignored folder's contents need not be listed, and nested repositories are not entered.
// The root must be absolute.
func Ignored(ctx context.Context, root string) (map[string]bool, error) {
	r := &Repository{filepath.Join(root, ".git")}
	output, err := r.run(ctx, "", "-C", root, "--work-tree=.", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	ignored := map[string]bool{}
	for name := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == 0 }) {
		ignored[filepath.Join(root, name)] = true
	}
	return ignored, nil
}
