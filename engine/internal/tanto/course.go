package tanto

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// Syllabus says how material becomes batches.
type Syllabus struct {
	Batch int
	Seed  uint64
	// Pretrain is a number of steps on mutants alone, before the first pass over the fixes.
	Pretrain int
	// Mutants is the share of each later batch that is made on the fly.
	Mutants float64
	// Wide is the share of the changes that are no fixes to take in each pass.
	Wide float64
	// Broad is a number of passes at the start that take all of them.
	Broad int
	// Removals is the share of the changes that remove lines to take in each pass.
	Removals float64
	// HeldOut marks material that the vocabulary was not learned from.
	HeldOut bool
	// Padding, unless 0, gives few shapes to a share of one in so many of a batch.
	Padding int
}

const (
	// A source is parsed once for a burst of examples, of which the first few are its lines as they are.
	burst, soundInBurst = 8, 2
	// Without fixes, a pass has a burst for about so many bytes of each source, and no more than so many.
	bytesPerBurst, mostBursts = 1000, 64
	// Examples of fixes are kept for later passes, until they take this much memory.
	cacheBytes = 4 << 30
)

// course numbers its samples by material: a fix comes first, and then the examples of a burst.
type course struct {
	Syllabus
	model    *Model
	material []scene.Material
	cache    []atomic.Pointer[scene.Example]
	cached   atomic.Int64
}

const samplesPerMaterial = 1 + burst

// NewCourse returns the course of some material.
func (m *Model) NewCourse(material []scene.Material, syllabus Syllabus) model.Course {
	return &course{Syllabus: syllabus, model: m, material: material, cache: make([]atomic.Pointer[scene.Example], len(material))}
}

func (c *course) NewBatch() model.Batch { return &batch{} }

func (c *course) LeftOut() int { return 0 }

// Sizes keeps a burst together, so that only one rank parses its source. Scenes are about equally large.
func (c *course) Sizes(sizes, samples []int) []int {
	leader := 0
	for i, sample := range samples {
		if i == 0 || sample%samplesPerMaterial <= 1 {
			leader = len(sizes)
		}
		sizes = append(sizes, 0)
		sizes[leader]++
	}
	return sizes
}

func (c *course) Epoch(number int) iter.Seq[[]int] {
	random := rand.New(rand.NewPCG(c.Seed, uint64(number)))
	wide := c.Wide
	if number <= c.Broad {
		wide = 1
	}
	// A unit is the first sample of a fix, or of a burst.
	var units []int
	for i, m := range c.material {
		if m.Learnable && (m.Origin == scene.RealFix || random.Float64() < wide) && (!m.RemovesLines() || random.Float64() < c.Removals) {
			units = append(units, i*samplesPerMaterial)
		}
	}
	if fixes := len(units); fixes > 0 {
		units = append(units, c.bursts(random, int(float64(fixes)*c.Mutants/(1-c.Mutants)))...)
	} else if !c.HeldOut {
		for i, m := range c.material {
			units = append(units, slices.Repeat([]int{i*samplesPerMaterial + 1}, min(1+len(m.Text)/bytesPerBurst, mostBursts))...)
		}
	}
	random.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
	batches := c.deal(units)
	if number == 1 {
		batches = append(c.deal(c.bursts(random, c.Pretrain*c.Batch))[:c.Pretrain], batches...)
	}
	return slices.Values(batches)
}

// bursts draws enough sources for so many examples.
func (c *course) bursts(random *rand.Rand, examples int) []int {
	units := make([]int, (examples+burst-1)/burst)
	for i := range units {
		units[i] = random.IntN(len(c.material))*samplesPerMaterial + 1
	}
	return units
}

func (c *course) deal(units []int) [][]int {
	var samples []int
	for _, unit := range units {
		samples = append(samples, unit)
		for i := 1; i < burst && unit%samplesPerMaterial > 0; i++ {
			samples = append(samples, unit+i)
		}
	}
	return slices.Collect(slices.Chunk(samples, c.Batch))
}

// Pack leaves out a sample that gives no example, such as a source without code.
func (c *course) Pack(packed model.Batch, share model.Share) error {
	b, settings := packed.(*batch), c.model.Config.Settings()
	b.reset()
	var (
		mutator *scene.Mutator
		mutated = -1
	)
	for i, sample := range share.Samples {
		index, part := sample/samplesPerMaterial, sample%samplesPerMaterial
		key := model.Key(model.Key(model.Key(c.Seed, 0), share.Step), share.Places[i])
		b.firstID = cmp.Or(b.firstID, c.material[index].ID)
		if part > 0 && index != mutated {
			mutator, mutated = c.material[index].Mutator(c.model.Vocabulary, settings), index
		}
		var example *scene.Example
		switch {
		case part == 0:
			example = c.lesson(index)
		case mutator == nil:
		case part <= soundInBurst:
			example = mutator.Sound(rand.New(rand.NewPCG(key, 0)))
		default:
			example = mutator.Mutant(rand.New(rand.NewPCG(key, 0)))
		}
		if example != nil {
			b.add(example, key)
		}
	}
	size := 0
	if c.Padding > 0 || b.examples == 0 {
		size = max(b.examples, model.Room(c.Batch, max(c.Padding, 1)))
	}
	b.finish(c.model.Vocabulary, size, share.Weight())
	return nil
}

func (c *course) lesson(index int) *scene.Example {
	example := c.cache[index].Load()
	if example == nil {
		example = c.material[index].Lesson(c.model.Vocabulary, c.model.Config.Settings(), !c.HeldOut)
		if example != nil && c.cached.Add(int64(example.Bytes())) <= cacheBytes {
			c.cache[index].Store(example)
		}
	}
	return example
}
