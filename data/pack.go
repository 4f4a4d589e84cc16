package data

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// DefaultPackBytes is the size that the files of [Pack] stay under unless told otherwise.
const DefaultPackBytes = 50_000_000

// PackOptions says what [Pack] reads and writes.
type PackOptions struct {
	// Data is a folder that [Prepare] or Pack wrote. Folder receives the files, and must hold no changes yet.
	Data, Folder string
	MaxBytes     int // DefaultPackBytes if 0
	// Progress, if set, is told how many changes are done.
	Progress func(done int)
}

// PackReport says what was packed.
type PackReport struct {
	Train int      `json:"train"`
	Valid int      `json:"valid"`
	Bytes int64    `json:"bytes"`
	Files []string `json:"files"`
}

// Pack copies the training and validation changes of a data set into small files, to be carried to
// another machine. [ReadChanges] reads them as one table. The files appear only when all are whole.
func Pack(ctx context.Context, options PackOptions) (*PackReport, error) {
	p := &packer{folder: options.Folder, maxBytes: cmp.Or(options.MaxBytes, DefaultPackBytes)}
	defer p.discard()
	if HasChanges(p.folder, splitNames[trainSplit]) || HasChanges(p.folder, splitNames[validSplit]) {
		return nil, fmt.Errorf("%s already holds changes, or is no folder; choose another, or remove it first", p.folder)
	}
	report, stamps := &PackReport{}, sha256.New()
	for s, count := range []*int{trainSplit: &report.Train, validSplit: &report.Valid} {
		if split(s) == validSplit && !HasChanges(options.Data, splitNames[s]) {
			break
		}
		stamp, err := StampChanges(options.Data, splitNames[s])
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(stamps, stamp, p.maxBytes)
		for pair, err := range ReadChanges(options.Data, splitNames[s]) {
			if err = cmp.Or(err, context.Cause(ctx)); err == nil {
				err = p.add(split(s), pair)
			}
			if err != nil {
				return nil, err
			}
			if *count++; options.Progress != nil {
				options.Progress(report.Train + report.Valid)
			}
		}
	}
	if report.Train == 0 {
		return nil, fmt.Errorf("%s has no training changes to pack", options.Data)
	}
	if err := p.publish(fmt.Sprintf("%.8x", stamps.Sum(nil)), report); err != nil {
		return nil, err
	}
	return report, nil
}

// packer keeps every shard open and unnamed until the end, when their number is known.
type packer struct {
	folder   string
	maxBytes int
	shards   []*shard
	counts   [len(splitNames)]int
}

type shard struct {
	name   string
	file   *os.File
	writer *table.Writer
}

func (p *packer) add(s split, pair Pair) error {
	if p.counts[s] == 0 || p.shards[len(p.shards)-1].writer.MaxSize()+changeBytes(pair) >= p.maxBytes {
		if err := p.startShard(s); err != nil {
			return err
		}
	}
	return writeChange(p.shards[len(p.shards)-1].writer, pair, nil)
}

func (p *packer) startShard(s split) (err error) {
	if len(p.shards) > 0 {
		if err := p.shards[len(p.shards)-1].writer.Flush(); err != nil {
			return err
		}
	}
	p.counts[s]++
	next := &shard{name: shardFile(s, p.counts[s])}
	if next.file, err = fileutil.CreateUnnamed(p.folder); err != nil {
		return err
	}
	p.shards = append(p.shards, next)
	// A batch counts at its full size until it is compressed, so it must be a small part of a shard.
	next.writer, err = newChangeWriter(next.file, min(bytesPerRecord, p.maxBytes/8))
	return err
}

func (p *packer) publish(hash string, report *PackReport) error {
	for _, s := range p.shards {
		s.writer.FooterMetadata[packKey] = fmt.Sprintf(packFormat, p.counts[trainSplit], p.counts[validSplit], hash)
		if err := cmp.Or(s.writer.Close(), s.file.Sync()); err != nil {
			return err
		}
		info, err := s.file.Stat()
		if err != nil {
			return err
		} else if info.Size() >= int64(p.maxBytes) {
			return fmt.Errorf("a file of one change takes %d bytes, but must be under %d; raise --max-bytes", info.Size(), p.maxBytes)
		}
		report.Bytes, report.Files = report.Bytes+info.Size(), append(report.Files, s.name)
	}
	if err := os.MkdirAll(p.folder, 0o777); err != nil {
		return err
	}
	for _, s := range p.shards {
		if err := fileutil.SaveAs(s.file, filepath.Join(p.folder, s.name)); err != nil {
			return err
		}
	}
	return nil
}

// discard frees the files, which deletes those that were not published.
func (p *packer) discard() {
	for _, s := range p.shards {
		_ = s.file.Close() // a published file is already synced
	}
}
