package tanto

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

const (
	// A source is parsed once for a burst of examples, of which the first few are its lines as they are.
	burst, soundInBurst = 8, 2
	// Without fixes, an epoch has a burst for about so many bytes of each source, and no more than so many.
	bytesPerBurst, mostBursts = 1000, 64
	// Examples of fixes are kept for later epochs, until they take this much memory.
	cacheBytes = 4 << 30
	// validatedRemovals is the share of the held-out changes that remove lines that validation takes.
	// It does not follow --removals, so that the losses of all runs on one data set can be compared.
	validatedRemovals = 0.15
)

// dataset numbers its examples by material: the fix comes first, and then the examples of a burst.
type dataset struct {
	options model.Options
	// heldOut marks material that the vocabulary was not learned from.
	heldOut  bool
	model    *Model
	material []features.Material
	cache    []atomic.Pointer[features.Example]
	cached   atomic.Int64
}

const examplesPerMaterial = 1 + burst

// Datasets validates on fixes before other changes.
func (m *Model) Datasets(from model.Corpus, o model.Options) (train, valid model.Dataset, err error) {
	c, is := from.(*sourceCorpus)
	if !is || len(c.train) == 0 {
		return nil, nil, errNoSources
	}
	held := slices.DeleteFunc(corpus.Shuffled(c.valid), func(m features.Material) bool { return !m.Learnable })
	slices.SortStableFunc(held, func(a, b features.Material) int { return cmp.Compare(a.Origin, b.Origin) })
	held = held[:min(len(held), corpus.MostValidated)]
	return m.newDataset(c.train, o, false), m.newDataset(held, model.Options{Wide: 1, Removals: validatedRemovals}, true), nil
}

func (m *Model) newDataset(material []features.Material, o model.Options, heldOut bool) *dataset {
	return &dataset{options: o, heldOut: heldOut, model: m, material: material, cache: make([]atomic.Pointer[features.Example], len(material))}
}

func (d *dataset) Len() int { return len(d.material) * examplesPerMaterial }

// Cost is the same for all, since they have about equally many rows.
func (d *dataset) Cost(int) int { return 1 }

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

// ConfigureSampler keeps a burst together, so that only one rank parses its source.
func (d *dataset) ConfigureSampler(s *data.Sampler) {
	s.Draw, s.Prefix = d.draw, d.pretraining
	s.Follows = func(example int) bool { return example%examplesPerMaterial > 1 }
}

// draw lists an epoch's fixes, and the first example of each of its bursts.
func (d *dataset) draw(random *rand.Rand, epoch int) (drawn []int32) {
	o := d.options
	if epoch <= o.Broad {
		o.Wide = 1
	}
	for i, m := range d.material {
		if m.Learnable && (m.Origin == features.RealFix || random.Float64() < o.Wide) && (!m.RemovesLines() || random.Float64() < o.Removals) {
			drawn = append(drawn, int32(i*examplesPerMaterial))
		}
	}
	if fixes := len(drawn); fixes > 0 {
		mutants := int(float64(fixes) * o.Mutants / (1 - o.Mutants))
		for range (mutants + burst - 1) / burst {
			drawn = append(drawn, int32(d.randomBurst(random)))
		}
	} else if !d.heldOut {
		for i, m := range d.material {
			drawn = append(drawn, slices.Repeat([]int32{int32(i*examplesPerMaterial + 1)}, min(1+len(m.Text)/bytesPerBurst, mostBursts))...)
		}
	}
	return drawn
}

func (d *dataset) randomBurst(random *rand.Rand) int {
	return random.IntN(len(d.material))*examplesPerMaterial + 1
}

// pretraining yields whole batches of bursts alone.
func (d *dataset) pretraining(random *rand.Rand) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := 0
		for i := range d.options.Pretrain * d.options.Batch {
			if i%burst == 0 {
				first = d.randomBurst(random)
			}
			if !yield(first + i%burst) {
				return
			}
		}
	}
}

// Collate leaves out a number that gives no example, such as that of a source without code.
func (b *batch) Collate(shard model.Shard) (summary model.Summary, _ error) {
	d := b.dataset
	b.reset()
	var (
		mutator *features.Mutator
		mutated = -1
	)
	for i, number := range shard.Examples {
		index, part := number/examplesPerMaterial, number%examplesPerMaterial
		key := model.Key(shard.Key, shard.Positions[i])
		summary.FirstID = cmp.Or(summary.FirstID, d.material[index].ID)
		if part > 0 && index != mutated {
			mutator, mutated = d.material[index].Mutator(d.model.Vocabulary, d.model.Config.Settings()), index
		}
		var example *features.Example
		switch {
		case part == 0:
			example = d.fix(index)
		case mutator == nil:
		case part <= soundInBurst:
			example = mutator.Sound(rand.New(rand.NewPCG(key, 0)))
		default:
			example = mutator.Mutant(rand.New(rand.NewPCG(key, 0)))
		}
		if example != nil {
			b.add(example, key)
			summary.Examples++
		}
	}
	summary.Rows = len(b.rowKeys)
	size := 0
	if shard.Capacity > 0 || summary.Examples == 0 {
		size = max(summary.Examples, shard.Capacity, 1)
	}
	b.finish(d.model.Vocabulary, size)
	return summary, nil
}

func (d *dataset) fix(index int) *features.Example {
	example := d.cache[index].Load()
	if example == nil {
		example = d.material[index].Lesson(d.model.Vocabulary, d.model.Config.Settings(), !d.heldOut)
		if example != nil && d.cached.Add(int64(example.Bytes())) <= cacheBytes {
			d.cache[index].Store(example)
		}
	}
	return example
}
