package linefeatures

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"

	"github.com/tanto-repair/tanto/data/internal/digest"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// PreparedWindow is the largest window that the files of [Prepare] serve. It is the paper's.
const PreparedWindow = 500

// Prepare lexes the changes in a folder that data.Prepare wrote, on all cores, and stores their words there.
// It parses nothing: the slices are those that came with the changes, if any.
func Prepare(ctx context.Context, folder string) error {
	for _, split := range []string{"train", "valid"} {
		at := location{folder, split}
		for _, suffix := range []string{linesSuffix, windowsSuffix} {
			if err := os.Remove(at.path(suffix)); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
		if _, err := at.stamp(); errors.Is(err, os.ErrNotExist) {
			continue
		}
		p, err := at.featurise(ctx, folder, Settings{Window: PreparedWindow})
		if err != nil {
			return err
		}
		if err := cmp.Or(p.windows.SaveAs(at.path(windowsSuffix)), p.lines.SaveAs(at.path(linesSuffix)), p.close()); err != nil {
			return err
		}
	}
	return nil
}

// featurise writes a split's rows to unnamed files in a folder. It leaves out the changes that go beyond one line.
// It parses only if the settings ask for slices and the changes have none.
func (l location) featurise(ctx context.Context, folder string, settings Settings) (*part, error) {
	stamp, err := l.stamp()
	if err != nil {
		return nil, err
	}
	lines, err := table.CreateExamples(folder, lineColumns)
	if err != nil {
		return nil, err
	}
	defer lines.Discard()
	windows, err := table.CreateExamples(folder, windowColumns)
	if err != nil {
		return nil, err
	}
	defer windows.Discard()

	lineHash, windowHash, sliced := digest.New(), digest.New(), true
	// A long queue lets the other threads go on past one slow change.
	threads := runtime.GOMAXPROCS(0)
	for c, err := range parallel.Map(ctx, threads, 16*threads, l.changes(), func(_ context.Context, c *change) (*change, error) {
		c.featurise(settings)
		return c, nil
	}) {
		if err == nil && c.line != nil {
			c.line.addTo(lineHash, "")
			err = lines.Append(c.line)
		}
		if err == nil && c.window != nil {
			c.line.addTo(windowHash, c.pair.Buggy)
			sliced = sliced && c.slice != nil
			err = windows.Append(c.window)
		}
		if err != nil {
			return nil, err
		}
	}

	p := &part{location: l}
	if p.lines, err = lines.Finish(map[string]string{table.StampKey: stamp, hashKey: lineHash.Hash()}); err != nil {
		return nil, err
	}
	p.windows, err = windows.Finish(map[string]string{
		table.StampKey: stamp, hashKey: windowHash.Hash(), windowKey: strconv.Itoa(settings.Window), slicedKey: strconv.FormatBool(sliced),
	})
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}
