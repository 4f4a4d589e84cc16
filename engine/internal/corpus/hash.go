package corpus

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
)

// Hasher identifies training samples. Checkpoints store its result, so its encoding must never change.
type Hasher struct {
	sum    hash.Hash
	buffer []byte
}

// NewHasher returns one that has seen no sample.
func NewHasher() *Hasher { return &Hasher{sum: sha256.New()} }

// Numbers adds to the current sample.
func (h *Hasher) Numbers(numbers ...int) {
	for _, n := range numbers {
		h.buffer = binary.AppendVarint(h.buffer, int64(n))
	}
}

// Words adds a list to the current sample.
func (h *Hasher) Words(words ...string) {
	h.Numbers(len(words))
	for _, word := range words {
		h.Numbers(len(word))
		h.buffer = append(h.buffer, word...)
	}
}

// EndSample must follow each sample.
func (h *Hasher) EndSample() {
	h.sum.Write(h.buffer)
	h.buffer = h.buffer[:0]
}

// Hash is that of the samples so far.
func (h *Hasher) Hash() string { return hex.EncodeToString(h.sum.Sum(nil)) }
