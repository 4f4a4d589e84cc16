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
	"time"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/exports"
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

// worker holds what one batch needs while it is mined.
type worker struct {
	*batch
	filter    *Filter
	extractor hunks.Extractor
	noHunks   bool // there is no room for more
	out       io.Writer
	objects   *git.Objects
	exports   exports.Reader
	previous  minedPair // the last one written, whose imports the next hunk of its file shares
	imported  string
}

// minedPair is a change that passed, and where it is from.
type minedPair struct {
	hunks.Pair
	commit  commit
	oldPath string
}

func (m *Miner) mineBatch(ctx context.Context, b *batch) (_ *batch, err error) {
	b.counts = newReport()
	b.counts.Commits = len(b.commits)
	w := &worker{batch: b, filter: &m.Filter, out: &b.output, objects: b.history.repository.Objects(ctx)}
	defer w.objects.Close()
	w.extractor = hunks.Extractor{MaxHunks: m.Filter.MaxHunks, SkipCosmetic: m.Filter.SkipCosmetic, Skipped: b.counts.Skipped}
	finish := func() error { return nil }
	if strings.HasSuffix(m.Output, ".gz") {
		zipper := pairfile.NewGzipWriter(w.out)
		w.out, finish = zipper, zipper.Close
	}
	if m.Filter.MaxPairs > 0 {
		err = w.mineBest(ctx)
	} else {
		err = w.extract(ctx, b.commits, w.write)
	}
	return b, cmp.Or(err, finish())
}

// extract visits the pairs of some commits in order.
func (w *worker) extract(ctx context.Context, commits []commit, visit func(minedPair) error) error {
	files, err := w.wantedFiles(ctx, commits)
	if err != nil {
		return err
	}
	blobs := newBlobCache(ctx, w.history.repository, slices.Concat(files...))
	defer blobs.stop()
	x := &w.extractor
	for i, commit := range commits {
		x.Hunks = w.filter.Hunks && commit.wide && !w.noHunks
		x.Lines, x.Statements, x.NoParse = w.filter.Lines && commit.wide, w.filter.Statements && commit.wide, w.filter.NoParse && commit.wide
		oldPaths := map[string]string{}
		for _, file := range files[i] {
			fixed, fixedErr := blobs.take(file.New)
			buggy, buggyErr := blobs.take(file.Old)
			if err := cmp.Or(fixedErr, buggyErr); err != nil {
				return err
			}
			if buggy == nil || fixed == nil {
				w.counts.Skipped[skipMissing]++
				continue
			}
			language, _ := slicer.LanguageOf(file.Path)
			x.Add(file.Path, language, buggy, fixed)
			oldPaths[file.Path] = file.OldPath
		}
		for _, found := range x.Finish(commit.keyword) {
			if err := visit(minedPair{found, commit, oldPaths[found.Path]}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) write(p minedPair) error {
	pair := w.history.pair(p.commit, p.Pair)
	if w.filter.Exports && (p.commit != w.previous.commit || p.Path != w.previous.Path) {
		parent := w.objects.Snapshot(p.commit.id + "^")
		w.imported = exports.Format(w.exports.Imported(parent, p.oldPath, p.Language, []byte(p.Buggy)))
	}
	w.previous, pair.ImportedExports = p, w.imported
	w.counts.Pairs++
	w.counts.Ops[pair.Op]++
	w.counts.Filters[pair.Filter]++
	return cmp.Or(w.objects.Err, pairfile.WriteLine(w.out, pair))
}

// wantedFiles lists, for each commit, the files that are worth reading.
func (w *worker) wantedFiles(ctx context.Context, commits []commit) ([][]git.File, error) {
	var ids []string
	for _, commit := range commits {
		ids = append(ids, commit.id)
	}
	changes, err := w.history.repository.Changes(ctx, ids)
	if err != nil {
		return nil, err
	}
	skipped, files := w.counts.Skipped, make([][]git.File, len(changes))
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
			if !known || len(w.filter.Languages) > 0 && !slices.Contains(w.filter.Languages, language) {
				return true
			}
			reason := noise.OfPath(file.Path)
			if reason == "" && w.filter.SkipCosmetic && noise.IsData(file.Path) {
				reason = skipData
			}
			if reason != "" {
				skipped[reason]++
			}
			return reason != ""
		})
		if limit := w.filter.MaxFiles; limit > 0 && len(files[i]) > limit && !commits[i].keyword {
			skipped[skipManyFiles]++
			files[i] = nil
		}
	}
	blobs, _ := blobsOf(slices.Concat(files...))
	sizes, err := w.history.repository.Sizes(ctx, blobs)
	for i := range files {
		files[i] = slices.DeleteFunc(files[i], func(file git.File) bool {
			oldSize, hasOld := sizes[file.Old]
			newSize, hasNew := sizes[file.New]
			switch {
			case !hasOld || !hasNew:
				skipped[skipMissing]++
			case max(oldSize, newSize) > min(w.filter.MaxFileBytes, slicer.MaxSourceBytes):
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
	if found.Statement {
		flags = append(flags, "statements")
	} else if found.Op == edit.None {
		flags = append(flags, "lines")
	}
	return pairfile.Pair{
		ID: id, Buggy: found.Buggy, Fixed: found.Fixed, Line: found.Line,
		Repo: h.Name, Commit: c.id, Date: c.date.UTC().Format(time.RFC3339), Path: path, Language: found.Language.String(),
		Op: edit.OpNames[found.Op], Filter: cmp.Or(strings.Join(flags, "+"), "paper"),
	}
}
