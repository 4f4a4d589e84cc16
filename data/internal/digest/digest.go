// Package digest hashes training examples, so that a run resumes only on the data that it began with.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
)

// Hasher identifies training examples. Checkpoints store its result, so its encoding must never change.
type Hasher struct {
	sum    hash.Hash
	buffer []byte
}

// New returns one that has seen no example.
func New() *Hasher { return &Hasher{sum: sha256.New()} }

// Numbers adds to the current example.
func (h *Hasher) Numbers(numbers ...int) {
	for _, n := range numbers {
		h.buffer = binary.AppendVarint(h.buffer, int64(n))
	}
}

// Words adds a list to the current example.
func (h *Hasher) Words(words ...string) {
	h.Numbers(len(words))
	for _, word := range words {
		h.Numbers(len(word))
		h.buffer = append(h.buffer, word...)
	}
}

// EndExample must follow each example.
func (h *Hasher) EndExample() {
	h.sum.Write(h.buffer)
	h.buffer = h.buffer[:0]
}

// Hash is that of the examples so far.
func (h *Hasher) Hash() string { return hex.EncodeToString(h.sum.Sum(nil)) }
