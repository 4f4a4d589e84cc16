package table

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// The files have checksums of their own, and the options are valid.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxUnpacked))
		return d
	})
)

// Compress packs one cell with zstd, so that a row can be read without unpacking its neighbours.
func Compress(cell []byte) []byte { return encoder().EncodeAll(cell, nil) }

// Decompress is the inverse of [Compress].
func Decompress(cell []byte) ([]byte, error) { return decoder().DecodeAll(cell, nil) }
