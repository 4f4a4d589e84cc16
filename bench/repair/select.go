package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The rule of selection. A commit counts if its subject has a keyword, and it changes one source file, in one hunk of
// at most maxLines lines. Its reverse must apply at the project's commit, change the tree, and make passing tests fail.
// The newest bugsPerProject of those are taken, and the very newest is for development.
const maxLines, bugsPerProject = 3, 12

var (
	keyword    = regexp.MustCompile(`(?i)\b(fix|bug)`)
	sourcePath = regexp.MustCompile(`^(packages/[^/]+/)?(src/.*|lib/.*|index)\.[jt]s$`)
	testPath   = regexp.MustCompile(`(^|/)(tests?|spec|__tests|__tests__)/(.*/)?[^_/][^/]*\.[jt]s$|\.spec\.[jt]s$`)
)

func selectBugs(ctx context.Context, clones string, filter *regexp.Regexp, out io.Writer) error {
	fmt.Fprint(out, bugHeader)
	for _, p := range projects() {
		if filter.MatchString(p.repository) {
			if err := selectFrom(ctx, clones, p, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func selectFrom(ctx context.Context, clones string, p project, out io.Writer) error {
	w, err := openWorkspace(ctx, clones, p)
	if err != nil {
		return err
	}
	fixes, err := smallFixes(ctx, w.clone, p.commit)
	if err != nil {
		return err
	}
	taken, undone, passes := 0, 0, map[string]bool{}
	for fix := range fixes {
		fix.tests = slices.DeleteFunc(fix.tests, func(path string) bool {
			_, err := os.Stat(filepath.Join(w.folder, path))
			return err != nil
		})
		if strings.Contains(p.test, "{tests}") && len(fix.tests) == 0 {
			continue
		}
		b, err := w.undo(ctx, fix.commit, fix.file)
		if err != nil {
			continue // the code has changed since
		}
		undone++
		b.test = strings.ReplaceAll(p.test, "{tests}", strings.Join(fix.tests, " "))
		works, known := passes[b.test]
		fails := (works || !known) && !b.isFixedBy(b.buggy) && !b.passes(ctx)
		if err := w.restore(b); err != nil {
			return err
		}
		if fails && !known {
			if passes[b.test] = b.passes(ctx); !passes[b.test] {
				log.Printf("%s: this fails without a bug: %s", p.repository, b.test)
			}
		}
		if err := ctx.Err(); err != nil {
			return err // tests that were interrupted have not failed
		}
		if !fails || !passes[b.test] {
			continue
		}
		split := "test"
		if taken == 0 {
			split = "dev"
		}
		line, _ := b.lines()
		fmt.Fprintf(out, "%s\t%s\t%s\t%d\t%s\t%s\t%s\n", p.repository, fix.commit, fix.file, line, p.runner, split, b.test)
		taken++
		if taken == bugsPerProject {
			break
		}
	}
	log.Printf("%s: %d of %d undone fixes make its tests fail", p.repository, taken, undone)
	return ctx.Err()
}

type smallFix struct {
	commit, file string
	tests        []string
}

// smallFixes yields those in the history of a commit, newest first.
func smallFixes(ctx context.Context, clone, commit string) (iter.Seq[smallFix], error) {
	history, err := output(ctx, clone, nil, "git", "log", "--no-merges", "--no-renames", "--numstat", "--format=%x00%H %s", "-i", "--grep=fix", "--grep=bug", commit)
	return func(yield func(smallFix) bool) {
		for entry := range strings.SplitSeq(string(history), "\x00") {
			if fix, ok := readSmallFix(ctx, clone, entry); ok && !yield(fix) {
				return
			}
		}
	}, err
}

// readSmallFix reads a commit's hash, subject and numbers of changed lines, as git log prints them.
func readSmallFix(ctx context.Context, clone, entry string) (fix smallFix, ok bool) {
	heading, changes, _ := strings.Cut(entry, "\n")
	commit, subject, _ := strings.Cut(heading, " ")
	if !keyword.MatchString(subject) {
		return fix, false
	}
	fix.commit = commit
	for change := range strings.Lines(changes) {
		fields := strings.Split(strings.TrimSpace(change), "\t")
		if len(fields) != 3 {
			continue
		}
		added, _ := strconv.Atoi(fields[0])
		removed, _ := strconv.Atoi(fields[1])
		switch path := fields[2]; {
		case testPath.MatchString(path):
			fix.tests = append(fix.tests, path)
		case !sourcePath.MatchString(path):
		case fix.file != "" || max(added, removed) > maxLines:
			return fix, false
		default:
			fix.file = path
		}
	}
	if fix.file == "" {
		return fix, false
	}
	patch, err := output(ctx, clone, nil, "git", "diff-tree", "-p", "-U0", commit, "--", fix.file)
	return fix, err == nil && strings.Count(string(patch), "\n@@ ") == 1
}
