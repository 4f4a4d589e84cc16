package mine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/pairfile"
)

// The files of an unfinished run, in a folder beside its output.
const (
	journalSuffix = ".mining"
	journalLock   = "lock"
	journalState  = "state.json"
	journalPairs  = "pairs"
	journalClones = "clones"
)

// saveInterval bounds the work that a kill can cost, and the time spent syncing.
const saveInterval = 500 * time.Millisecond

// journal holds the pairs of a run until they are whole. Its exported fields are saved.
type journal struct {
	// Settings is a hash of all that the output depends on.
	Settings string
	// Bytes is the length of the valid part of the pairs file. A killed run may have written more.
	Bytes int64
	// Finished counts the repositories that are done, and Batches those of the next one.
	Finished, Batches int
	Report            *Report

	options *Miner
	folder  string
	lock    *flock.Flock
	pairs   *os.File
	saved   time.Time
}

func openJournal(options *Miner, sources []source) (*journal, error) {
	if err := checkOutput(options); err != nil {
		return nil, err
	}
	j := &journal{options: options, folder: options.Output + journalSuffix}
	if entries, _ := os.ReadDir(j.folder); len(entries) > 0 && !fileutil.Exists(j.path(journalLock)) {
		return nil, fmt.Errorf("%s is in the way, and was not made by 'tanto mine'; choose another output", j.folder)
	}
	if err := os.MkdirAll(j.folder, 0o777); err != nil {
		return nil, err
	}
	j.lock = flock.New(j.path(journalLock))
	if locked, err := j.lock.TryLock(); err != nil || !locked {
		return nil, cmp.Or(err, fmt.Errorf("another process is mining into %s", options.Output))
	}
	if err := j.load(sources); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *journal) path(name string) string { return filepath.Join(j.folder, name) }
func (j *journal) clones() string          { return j.path(journalClones) }

func (j *journal) load(sources []source) error {
	hash := sha256.New()
	for _, s := range sources {
		fmt.Fprintf(hash, "%q %q %q\n", s.canonical(), s.Revision, s.Name)
	}
	if err := json.NewEncoder(hash).Encode(j.options.Filter); err != nil {
		return err
	}
	settings := fmt.Sprintf("%x", hash.Sum(nil))

	var err error
	if j.pairs, err = os.OpenFile(j.path(journalPairs), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	info, err := j.pairs.Stat()
	if err != nil {
		return err
	}
	state, err := os.ReadFile(j.path(journalState))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	intact := json.Unmarshal(state, j) == nil && j.Report != nil && j.Bytes <= info.Size()
	if intact && j.Settings != settings && j.Report.Pairs > 0 && !j.options.Overwrite {
		return fmt.Errorf("%s holds an unfinished run with other repositories or flags; repeat that command, or start afresh with --overwrite", j.folder)
	}
	if !intact || j.Settings != settings {
		j.Settings, j.Bytes, j.Finished, j.Batches, j.Report = settings, 0, 0, 0, newReport()
	}
	_ = os.RemoveAll(j.clones()) // a killed run's git may still write there
	return cmp.Or(j.save(), j.pairs.Truncate(j.Bytes), os.MkdirAll(j.clones(), 0o777))
}

// resumePoint is the place within the first unfinished repository.
type resumePoint struct {
	head    string
	batches int
}

func (j *journal) resumePoint() resumePoint {
	if j.Batches == 0 {
		return resumePoint{}
	}
	return resumePoint{j.Report.Repositories[j.Finished].Head, j.Batches}
}

// record adds the next batch.
func (j *journal) record(b *batch) error {
	written, err := b.output.WriteTo(j.pairs)
	if err != nil {
		return err
	}
	j.Bytes += written
	if h := b.history; b.first {
		mined := Repository{Location: h.redacted(), Name: h.Name, Head: h.Revision}
		if h.failure != nil {
			mined.Error = strings.ReplaceAll(h.failure.Error(), h.Location, h.redacted())
		}
		j.Report.Repositories = append(j.Report.Repositories, mined)
		b.counts.add(h.counts)
	}
	j.Report.add(b.counts)
	mined := &j.Report.Repositories[j.Finished]
	mined.Commits += b.counts.Commits
	mined.Pairs += b.counts.Pairs
	if j.Batches++; b.last {
		j.Finished, j.Batches = j.Finished+1, 0
	}
	if time.Since(j.saved) < saveInterval {
		return nil
	}
	return j.save()
}

func (j *journal) save() error {
	state, err := json.Marshal(j)
	if err := cmp.Or(err, j.pairs.Sync()); err != nil {
		return err
	}
	j.saved = time.Now()
	return renameio.WriteFile(j.path(journalState), state, 0o666, renameio.WithTempDir(j.folder))
}

// checkOutput accepts an earlier run's output, which publish replaces only by equal content or with Overwrite.
func checkOutput(options *Miner) error {
	info, err := os.Stat(options.Output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; name a pairs file to write", options.Output)
	}
	switch pair, err := firstPair(options.Output); {
	case err != nil:
		return fmt.Errorf("%s is not a pairs file, so not even --overwrite replaces it; choose another name, or remove it first", options.Output)
	case pair != nil && pair.Filter == "" && !options.Overwrite:
		return fmt.Errorf("%s exists, and was not written by 'tanto mine'; choose another name, or replace it with --overwrite", options.Output)
	}
	return nil
}

func (j *journal) publish() error {
	output := j.options.Output
	if err := cmp.Or(j.save(), checkOutput(j.options)); err != nil {
		return err
	}
	if pair, err := firstPair(output); err == nil && pair != nil && !j.options.Overwrite {
		old, oldErr := hashFile(output)
		mined, err := hashFile(j.path(journalPairs))
		if err := cmp.Or(oldErr, err); err != nil {
			return err
		}
		if !bytes.Equal(old, mined) {
			return fmt.Errorf("%s holds other pairs; the new ones are kept in %s, and repeating the command with --overwrite puts them in its place", output, j.folder)
		}
	}
	if err := os.Rename(j.path(journalPairs), output); err != nil {
		return err
	}
	return j.remove()
}

// firstPair returns nil for a file without pairs.
func firstPair(path string) (*pairfile.Pair, error) {
	for pair, err := range pairfile.Read(path) {
		return &pair, err
	}
	return nil, nil
}

func hashFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

// remove deletes the lock file last, since it marks the folder as a journal.
func (j *journal) remove() error {
	entries, err := os.ReadDir(j.folder)
	for _, entry := range entries {
		if entry.Name() != journalLock {
			err = cmp.Or(err, os.RemoveAll(j.path(entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(j.folder)
}

// close ignores errors, because the journal is either saved already or has failed with a more useful one.
func (j *journal) close() {
	_ = j.pairs.Close()
	_ = j.lock.Unlock()
}
