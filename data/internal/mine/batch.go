package mine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/git"
	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/noise"
	"github.com/tanto-repair/tanto/data/internal/pairfile"
	"github.com/tanto-repair/tanto/slicer"
)

// batch is a run of one history's commits: the unit of work, and of resuming.
type batch struct {
	history     *history
	commits     []commit
	first, last bool
	commitsLeft int // in its history, after it

	counts *Report
	output bytes.Buffer // its part of the pairs file
}

func (m *Miner) mineBatch(ctx context.Context, b *batch) (*batch, error) {
	b.counts = newReport()
	b.counts.Commits = len(b.commits)
	extractor := &hunks.Extractor{MaxHunks: m.Filter.MaxHunks, Skipped: b.counts.Skipped}
	files, err := m.wantedFiles(ctx, b)
	if err != nil {
		return nil, err
	}
	var output io.Writer = &b.output
	finish := func() error { return nil }
	if strings.HasSuffix(m.Output, ".gz") {
		zipper := pairfile.NewGzipWriter(output)
		output, finish = zipper, zipper.Close
	}
	blobs := newBlobCache(ctx, b.history.repository, slices.Concat(files...))
	defer blobs.stop()
	for i, commit := range b.commits {
		extractor.Hunks, extractor.Lines = m.Filter.Hunks && commit.wide, m.Filter.Lines && commit.wide
		for _, file := range files[i] {
			fixed, fixedErr := blobs.take(file.New)
			buggy, buggyErr := blobs.take(file.Old)
			if err := cmp.Or(fixedErr, buggyErr); err != nil {
				return nil, err
			}
			if buggy == nil || fixed == nil {
				b.counts.Skipped[skipMissing]++
				continue
			}
			language, _ := slicer.LanguageOf(file.Path)
			extractor.Add(file.Path, language, buggy, fixed)
		}
		for _, found := range extractor.Finish(commit.keyword) {
			pair := b.history.pair(commit, found)
			b.counts.Pairs++
			b.counts.Ops[pair.Op]++
			b.counts.Filters[pair.Filter]++
			if err := pairfile.WriteLine(output, pair); err != nil {
				return nil, err
			}
		}
	}
	return b, finish()
}

// wantedFiles lists, for each commit, the files that are worth reading.
func (m *Miner) wantedFiles(ctx context.Context, b *batch) ([][]git.File, error) {
	var ids []string
	for _, commit := range b.commits {
		ids = append(ids, commit.id)
	}
	changes, err := b.history.repository.Changes(ctx, ids)
	if err != nil {
		return nil, err
	}
	skipped, files := b.counts.Skipped, make([][]git.File, len(changes))
	for i, change := range changes {
		if change.Missing {
			skipped[skipMissing]++
		}
		if change.TooManyRenames {
			skipped[skipRenames]++
		}
		if change.Submodules > 0 {
			skipped[skipSubmodule] += change.Submodules
		}
		files[i] = slices.DeleteFunc(change.Files, func(file git.File) bool {
			language, known := slicer.LanguageOf(file.Path)
			if !known || len(m.Filter.Languages) > 0 && !slices.Contains(m.Filter.Languages, language) {
				return true
			}
			reason := noise.OfPath(file.Path)
			if reason != "" {
				skipped[reason]++
			}
			return reason != ""
		})
	}
	blobs, _ := blobsOf(slices.Concat(files...))
	sizes, err := b.history.repository.Sizes(ctx, blobs)
	for i := range files {
		files[i] = slices.DeleteFunc(files[i], func(file git.File) bool {
			oldSize, hasOld := sizes[file.Old]
			newSize, hasNew := sizes[file.New]
			switch {
			case !hasOld || !hasNew:
				skipped[skipMissing]++
			case max(oldSize, newSize) > min(m.Filter.MaxFileBytes, slicer.MaxSourceBytes):
				skipped[skipLargeFile]++
			default:
				return false
			}
			return true
		})
	}
	return files, err
}

// blobsOf lists blobs in the order of their first use, and counts their uses.
func blobsOf(files []git.File) (blobs []string, uses map[string]int) {
	uses = map[string]int{}
	for _, file := range files {
		for _, blob := range []string{file.New, file.Old} {
			if uses[blob]++; uses[blob] == 1 {
				blobs = append(blobs, blob)
			}
		}
	}
	return blobs, uses
}

// blobCache reads each blob once, and keeps it until its last use: one commit's
// buggy file is an earlier commit's fixed one.
type blobCache struct {
	next func() ([]byte, error, bool)
	stop func()
	uses map[string]int
	kept map[string][]byte
}

func newBlobCache(ctx context.Context, repository *git.Repository, files []git.File) *blobCache {
	blobs, uses := blobsOf(files)
	cache := &blobCache{uses: uses, kept: map[string][]byte{}}
	cache.next, cache.stop = iter.Pull2(repository.Blobs(ctx, blobs))
	return cache
}

// take must be called in the order of blobsOf.
func (c *blobCache) take(blob string) (content []byte, err error) {
	content, kept := c.kept[blob]
	if !kept {
		content, err, _ = c.next()
	}
	c.kept[blob] = content
	if c.uses[blob]--; c.uses[blob] == 0 {
		delete(c.kept, blob)
	}
	return content, err
}

func (h *history) pair(c commit, found hunks.Pair) pairfile.Pair {
	path := found.Path
	if !utf8.ValidString(path) {
		path = strings.Trim(strconv.Quote(path), `"`) // JSON holds only Unicode
	}
	id := fmt.Sprintf("%s@%.12s:%s", h.label, c.id, path)
	var flags []string
	if !c.keyword {
		flags = append(flags, "any-message")
	}
	if found.Hunk > 0 {
		flags = append(flags, "hunks")
		id += ":" + strconv.Itoa(found.Hunk)
	}
	if found.Op == edit.None {
		flags = append(flags, "lines")
	}
	return pairfile.Pair{
		ID: id, Buggy: found.Buggy, Fixed: found.Fixed, Line: found.Line,
		Repo: h.Name, Commit: c.id, Path: path, Language: found.Language.String(),
		Op: edit.OpNames[found.Op], Filter: cmp.Or(strings.Join(flags, "+"), "paper"),
	}
}
