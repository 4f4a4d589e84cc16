package nn

import "github.com/tanto-repair/tanto/engine/ml"

// Dropout drops the same elements of a row wherever the row is in its batch. The zero value drops nothing.
type Dropout struct {
	Keys tensor // one for each row
	Rate float64
	uses int
}

// Apply returns x with some elements dropped.
func (d *Dropout) Apply(b *Builder, x tensor) tensor {
	if d.Rate == 0 {
		return x
	}
	return d.onto(b, nil, x)
}

func (d *Dropout) onto(b *Builder, base, x tensor) tensor {
	d.uses++
	return b.DropOnto(base, x, d.Keys, d.uses, d.Rate)
}

// Residual returns base + dropout(l(x)).
func (l Linear) Residual(b *Builder, base, x tensor, d *Dropout) tensor {
	if d.Rate == 0 {
		return l.Forward(b, x, ml.Affine{Add: base})
	}
	return d.onto(b, base, l.Forward(b, x, ml.Affine{}))
}

// Attention is a residual block of multi-head attention, with the norm first.
type Attention struct {
	query, key, value, output, bias Linear
	heads                           int
}

// Attention adds a block. Given kinds of pair, each query also scores each kind.
func (s *Parameters) Attention(name string, width, heads, kinds int) Attention {
	a := Attention{
		query: s.Linear(name+".query", width, width), key: s.Matrix(name+".key", width, width),
		value: s.Matrix(name+".value", width, width), output: s.Linear(name+".output", width, width), heads: heads,
	}
	if kinds > 0 {
		a.bias = s.Linear(name+".kinds", width, heads*kinds)
	}
	return a
}

// Keys are what attention reads of the rows that it attends to.
type Keys struct{ Key, Value tensor }

// keys projects rows that are normalised already.
func (a Attention) keys(b *Builder, rows tensor) Keys {
	return Keys{a.key.Forward(b, rows, ml.Affine{}), a.value.Forward(b, rows, ml.Affine{})}
}

// forward attends from x to the keys that `seen` gives, which may be made from the normalised x.
func (a Attention) forward(b *Builder, x tensor, seen func(normed tensor) Keys, mask ml.AttentionMask, d *Dropout) tensor {
	normed := b.LayerNorm(x)
	var bias tensor
	if mask.Kinds != nil {
		bias = a.bias.Forward(b, normed, ml.Affine{})
	}
	query, keys := a.query.Forward(b, normed, ml.Affine{}), seen(normed)
	return a.output.Residual(b, x, b.Attention(query, keys.Key, keys.Value, bias, a.heads, mask), d)
}

// FeedForward is a residual block of two layers, with the norm first.
type FeedForward struct{ hidden, output Linear }

// FeedForward adds a block.
func (s *Parameters) FeedForward(name string, width, hidden int) FeedForward {
	return FeedForward{s.Linear(name+".hidden", width, hidden), s.Linear(name+".output", hidden, width)}
}

// Forward applies the block.
func (f FeedForward) Forward(b *Builder, x tensor, d *Dropout) tensor {
	return f.output.Residual(b, x, f.hidden.Forward(b, b.LayerNorm(x), ml.Affine{Activation: ml.ReLU}), d)
}

// EncoderLayer is a Transformer's: attention within each segment, then a feed-forward block.
type EncoderLayer struct {
	attention Attention
	feed      FeedForward
}

// EncoderLayer adds a layer.
func (s *Parameters) EncoderLayer(name string, width, hidden, heads, kinds int) EncoderLayer {
	return EncoderLayer{s.Attention(name+".attention", width, heads, kinds), s.FeedForward(name+".feed", width, hidden)}
}

// Forward applies the layer.
func (l EncoderLayer) Forward(b *Builder, x tensor, mask ml.AttentionMask, d *Dropout) tensor {
	own := func(normed tensor) Keys { return l.attention.keys(b, normed) }
	return l.feed.Forward(b, l.attention.forward(b, x, own, mask, d), d)
}

// DecoderLayer is a Transformer's: attention to earlier steps, then to a memory, then a feed-forward block.
type DecoderLayer struct {
	earlier, memory Attention
	feed            FeedForward
}

// DecoderLayer adds a layer. The kinds are those of a step and a row of the memory.
func (s *Parameters) DecoderLayer(name string, width, hidden, heads, kinds int) DecoderLayer {
	return DecoderLayer{
		s.Attention(name+".earlier", width, heads, 0), s.Attention(name+".memory", width, heads, kinds), s.FeedForward(name+".feed", width, hidden),
	}
}

// Memory projects encoded rows, once for all steps.
func (l DecoderLayer) Memory(b *Builder, rows tensor) Keys { return l.memory.keys(b, rows) }

// Forward applies the layer to sequences of steps. With a cache, which may be nil, those are only the newest steps.
func (l DecoderLayer) Forward(b *Builder, x tensor, sequences ml.Segments, cache *KVCache, memory Keys, memoryMask ml.AttentionMask, d *Dropout) tensor {
	causal := ml.AttentionMask{Queries: sequences, Keys: sequences, Causal: true}
	if cache != nil {
		causal.Keys = cache.sequences
	}
	x = l.earlier.forward(b, x, func(normed tensor) Keys {
		keys := l.earlier.keys(b, normed)
		if cache != nil {
			return Keys{cache.join(b, keys.Key), cache.join(b, keys.Value)}
		}
		return keys
	}, causal, d)
	return l.feed.Forward(b, l.memory.forward(b, x, func(tensor) Keys { return memory }, memoryMask, d), d)
}
