package nn

import "github.com/tanto-repair/tanto/engine/ml"

// Residual returns base + dropout(l(x)).
func (l Linear) Residual(b *Builder, base, x *ml.Tensor, d *Dropout) *ml.Tensor {
	if d.Rate == 0 {
		return l.Forward(b, x, ml.Affine{Add: base})
	}
	return d.onto(b, base, l.Forward(b, x, ml.Affine{}))
}

// attention is a residual block of multi-head attention, with the norm first.
type attention struct {
	query, key, value, output, bias Linear
	heads                           int
}

// attention adds a block. With kinds of pairs, each query also gives a bias for each kind.
func (s *Parameters) attention(name string, width, heads, kinds int) attention {
	a := attention{
		query: s.Linear(name+".query", width, width), key: s.Matrix(name+".key", width, width),
		value: s.Matrix(name+".value", width, width), output: s.Linear(name+".output", width, width), heads: heads,
	}
	if kinds > 0 {
		a.bias = s.Linear(name+".kinds", width, heads*kinds)
	}
	return a
}

// Keys are the projections of the rows that a layer attends to.
type Keys struct {
	// Key is matched against the queries, and Value is averaged.
	Key, Value *ml.Tensor
}

// keys projects rows that are normalised already.
func (a attention) keys(b *Builder, rows *ml.Tensor) Keys {
	return Keys{a.key.Forward(b, rows, ml.Affine{}), a.value.Forward(b, rows, ml.Affine{})}
}

// forward attends from x to the keys that keysOf returns. Self-attention makes them from the normalised x.
func (a attention) forward(b *Builder, x *ml.Tensor, keysOf func(normed *ml.Tensor) Keys, mask ml.AttentionMask, d *Dropout) *ml.Tensor {
	normed := b.LayerNorm(x)
	var bias *ml.Tensor
	if mask.Kinds != nil {
		bias = a.bias.Forward(b, normed, ml.Affine{})
	}
	query, keys := a.query.Forward(b, normed, ml.Affine{}), keysOf(normed)
	return a.output.Residual(b, x, b.Attention(query, keys.Key, keys.Value, bias, a.heads, mask), d)
}

// feedForward is a residual block of two layers, with the norm first.
type feedForward struct{ hidden, output Linear }

func (s *Parameters) feedForward(name string, width, hidden int) feedForward {
	return feedForward{s.Linear(name+".hidden", width, hidden), s.Linear(name+".output", hidden, width)}
}

func (f feedForward) forward(b *Builder, x *ml.Tensor, d *Dropout) *ml.Tensor {
	return f.output.Residual(b, x, f.hidden.Forward(b, b.LayerNorm(x), ml.Affine{Activation: ml.ReLU}), d)
}

// EncoderLayer is a Transformer layer with the norms first: self-attention, and then a feed-forward block.
type EncoderLayer struct {
	attention attention
	feed      feedForward
}

// EncoderLayer adds a layer whose feed-forward block is `hidden` wide. kinds is the count of the mask's PairKinds, or 0.
func (s *Parameters) EncoderLayer(name string, width, hidden, heads, kinds int) EncoderLayer {
	return EncoderLayer{s.attention(name+".attention", width, heads, kinds), s.feedForward(name+".feed", width, hidden)}
}

// Forward applies the layer.
func (l EncoderLayer) Forward(b *Builder, x *ml.Tensor, mask ml.AttentionMask, d *Dropout) *ml.Tensor {
	own := func(normed *ml.Tensor) Keys { return l.attention.keys(b, normed) }
	return l.feed.forward(b, l.attention.forward(b, x, own, mask, d), d)
}

// DecoderLayer is a Transformer layer with the norms first: causal self-attention,
// attention to an encoder's result (the memory), and then a feed-forward block.
type DecoderLayer struct {
	earlier, memory attention
	feed            feedForward
}

// DecoderLayer adds a layer whose feed-forward block is `hidden` wide. kinds is the count of the memory mask's PairKinds, or 0.
func (s *Parameters) DecoderLayer(name string, width, hidden, heads, kinds int) DecoderLayer {
	return DecoderLayer{
		s.attention(name+".earlier", width, heads, 0), s.attention(name+".memory", width, heads, kinds), s.feedForward(name+".feed", width, hidden),
	}
}

// Memory projects an encoder's result to keys and values, which all steps of decoding share.
func (l DecoderLayer) Memory(b *Builder, rows *ml.Tensor) Keys { return l.memory.keys(b, rows) }

// Forward applies the layer to sequences of steps. With a cache, which may be nil, those are only the newest steps.
func (l DecoderLayer) Forward(b *Builder, x *ml.Tensor, sequences ml.Segments, cache *KVCache, memory Keys, memoryMask ml.AttentionMask, d *Dropout) *ml.Tensor {
	causal := ml.AttentionMask{Queries: sequences, Keys: sequences, Causal: true}
	if cache != nil {
		causal.Keys = cache.sequences
	}
	x = l.earlier.forward(b, x, func(normed *ml.Tensor) Keys {
		keys := l.earlier.keys(b, normed)
		if cache != nil {
			return Keys{cache.join(b, keys.Key), cache.join(b, keys.Value)}
		}
		return keys
	}, causal, d)
	return l.feed.forward(b, l.memory.forward(b, x, func(*ml.Tensor) Keys { return memory }, memoryMask, d), d)
}
