package main

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// pairsPerClone keeps one large project from outweighing the others.
const pairsPerClone = 80

// writePairs writes the newest fixes of some clones that meet the rule of selection and also change a test.
// No test is run, so this yields far more fixes than selectBugs, for work on the candidates.
func writePairs(ctx context.Context, clones []string, out io.Writer) error {
	for _, clone := range clones {
		fixes, err := smallFixes(ctx, clone, "HEAD")
		if err != nil {
			return err
		}
		taken := 0
		for fix := range fixes {
			if len(fix.tests) == 0 {
				continue
			}
			b := bug{file: fix.file}
			var buggyErr, fixedErr error
			b.buggy, buggyErr = output(ctx, clone, nil, "git", "show", fix.commit+"^:"+fix.file)
			b.fixed, fixedErr = output(ctx, clone, nil, "git", "show", fix.commit+":"+fix.file)
			if buggyErr != nil || fixedErr != nil || b.isFixedBy(b.buggy) || !b.isFixedBy(b.fixed) {
				continue // the file is new or gone, keeps its tree, or does not parse
			}
			pair := data.Pair{ID: fix.commit[:8] + ":" + fix.file, Buggy: string(b.buggy), Fixed: string(b.fixed), Commit: fix.commit, Path: fix.file}
			pair.Line, _ = b.lines()
			pair.Repo = strings.TrimSuffix(clone, "/")
			if err := json.NewEncoder(out).Encode(pair); err != nil {
				return err
			}
			if taken++; taken == pairsPerClone {
				break
			}
		}
	}
	return ctx.Err()
}
