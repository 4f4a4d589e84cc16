package tanto

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

const (
	// Without fixes, an epoch has a group for each kilobyte of a source, up to so many.
	mostGroups = 64
	// validatedRemovals is the share of the held-out changes that remove lines that validation takes.
	// It does not follow --removals, so that the losses of all runs on one data set can be compared.
	validatedRemovals = 0.15
	// validatedNovel is the same for --novel.
	validatedNovel = 0.15
)

// dataset numbers its examples by record: the fix comes first, and then the examples of a group.
type dataset struct {
	*features.Split
	options    model.Options
	featuriser features.Featuriser
	// A source is read once for a group of so many examples.
	groupSize int
	// validated lists the records to take, in their order. It is nil in training, which takes all.
	validated []int
	// ballast is never touched. Mutants make much garbage, and Go collects a small heap so
	// often that it would take an eighth of their time. This makes the heap look larger.
	ballast []byte
}

const ballastBytes = 48 << 20

func (d *dataset) perRecord() int { return 1 + d.groupSize }

// Datasets validates on fixes before other changes.
func (m *Model) Datasets(from model.Corpus, o model.Options) (train, valid model.Dataset, err error) {
	c, is := from.(*features.Corpus)
	if !is {
		return nil, nil, errNoSources
	}
	training, heldOut := c.Splits(m.Featuriser)
	if training.Len() == 0 {
		return nil, nil, errNoSources
	}
	fixes, wide := []int{}, []int{}
	for _, record := range corpus.ValidationOrder(heldOut.Len()) {
		if summary := heldOut.Summary(record); summary.HasFix && summary.Wide {
			wide = append(wide, record)
		} else if summary.HasFix {
			fixes = append(fixes, record)
		}
	}
	validated := append(fixes, wide...)
	validated = slices.Clone(validated[:min(len(validated), corpus.MostValidated)])
	groupSize, _ := training.GroupSize()
	train = &dataset{Split: training, options: o, featuriser: m.Featuriser, groupSize: groupSize, ballast: make([]byte, ballastBytes)}
	valid = &dataset{Split: heldOut, options: model.Options{Wide: 1, Removals: validatedRemovals, Novel: validatedNovel, Multiline: 1}, featuriser: m.Featuriser, groupSize: groupSize, validated: validated}
	return train, valid, nil
}

func (d *dataset) records() int {
	if d.validated != nil {
		return len(d.validated)
	}
	return d.Split.Len()
}

// record returns the number that one of the dataset's records has in its split.
func (d *dataset) record(i int) int {
	if d.validated != nil {
		return d.validated[i]
	}
	return i
}

func (d *dataset) Len() int { return d.records() * d.perRecord() }

// Cost is the same for all, since they have about equally many rows.
func (d *dataset) Cost(int) int { return 1 }

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

// ConfigureSampler keeps a group together, so that only one rank reads its source.
func (d *dataset) ConfigureSampler(s *data.Sampler) {
	s.Draw, s.Prefix = d.draw, d.pretraining
	s.Follows = func(example int) bool { return example%d.perRecord() > 1 }
}

// draw lists an epoch's fixes, and the first example of each of its groups.
func (d *dataset) draw(random *rand.Rand, epoch int) []int32 {
	o := d.options
	if epoch <= o.Broad {
		o.Wide = 1
	}
	groupsFor := func(fixes int) int {
		return (int(float64(fixes)*o.Mutants/(1-o.Mutants)) + d.groupSize - 1) / d.groupSize
	}
	drawn := make([]int32, 0, d.records()+groupsFor(d.records()))
	for i := range d.records() {
		if takesFix(d.Summary(d.record(i)), o, random) {
			drawn = append(drawn, int32(i*d.perRecord()))
		}
	}
	if fixes := len(drawn); fixes > 0 {
		for range groupsFor(fixes) {
			drawn = append(drawn, int32(d.randomGroup(random)))
		}
	} else if d.validated == nil {
		for i := range d.records() {
			drawn = append(drawn, slices.Repeat([]int32{int32(i*d.perRecord() + 1)}, min(1+d.Summary(i).Kilobytes, mostGroups))...)
		}
	}
	return drawn
}

// takesFix draws once for each share that applies to a record's fix. A --multiline of 1 makes no draw,
// which would change the fixes that validation takes, and so make the losses of earlier runs incomparable.
func takesFix(s features.Summary, o model.Options, random *rand.Rand) bool {
	passes := func(applies bool, share float64) bool { return !applies || random.Float64() < share }
	return s.HasFix && passes(s.Wide, o.Wide) && passes(s.RemovesLines, o.Removals) && passes(s.Multiline && o.Multiline < 1, o.Multiline) &&
		passes(s.Novelty != features.Guessable, math.Pow(o.Novel, float64(s.Novelty)/float64(features.Unguessable)))
}

// randomGroup favours, for a model with spans, small sources, which are quick to parse,
// those in today's style, and those in which the rarer slips can be made.
func (d *dataset) randomGroup(random *rand.Rand) int {
	for {
		record := random.IntN(d.records())
		s := d.Summary(record)
		weight := 1 / (1 + float64(s.Kilobytes)/4)
		if !s.Modern {
			weight /= 3
		}
		if !s.RareSites {
			weight /= 3
		}
		if d.featuriser.Settings.Spans == 0 || random.Float64() < weight {
			return record*d.perRecord() + 1
		}
	}
}

// pretraining yields whole batches of groups alone.
func (d *dataset) pretraining(random *rand.Rand) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := 0
		for i := range d.options.Pretrain * d.options.Batch {
			if i%d.groupSize == 0 {
				first = d.randomGroup(random)
			}
			if !yield(first + i%d.groupSize) {
				return
			}
		}
	}
}

// Collate leaves out a number that gives no example, such as that of a source without code.
func (b *batch) Collate(shard model.Shard) (summary model.Summary, err error) {
	d := b.dataset
	b.reset()
	for first := 0; first < len(shard.Examples); {
		number, keys := shard.Examples[first], []uint64{model.Key(shard.Key, shard.Positions[first])}
		record, part := d.record(number/d.perRecord()), number%d.perRecord()
		for next := first + 1; part > 0 && part+len(keys) < d.perRecord() && next < len(shard.Examples) && shard.Examples[next] == number+len(keys); next++ {
			keys = append(keys, model.Key(shard.Key, shard.Positions[next]))
		}
		examples := []*features.Example{nil}
		if part == 0 {
			examples[0], err = d.Example(record, &b.example)
		} else {
			examples, err = d.Group(record, part-1, keys)
		}
		if err != nil {
			return summary, err
		}
		for i, example := range examples {
			summary.FirstID = cmp.Or(summary.FirstID, example.ID)
			if example.Rows.Len() > 0 {
				b.add(example, keys[i])
				summary.Examples++
			}
		}
		first += len(keys)
	}
	summary.Rows = len(b.rowKeys)
	size := 0
	if shard.Capacity > 0 || summary.Examples == 0 {
		size = max(summary.Examples, shard.Capacity, 1)
	}
	b.finish(d.featuriser, size)
	return summary, nil
}
