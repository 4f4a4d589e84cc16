//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// headForm picks the narrowest variant of an attention kernel that fits a head, and returns its name and width.
func headForm(name string, in C.attention_inputs) (string, size) {
	width := size(C.MAX_HEAD_WIDTH)
	if in.width/in.heads <= 32 {
		width = 32
	}
	return fmt.Sprintf("%s_%d", name, width), width
}

// perHead gives each head of each row a thread.
func (l *launcher) perHead(name string, in C.attention_inputs, rows size) {
	if in.width/in.heads%4 == 0 {
		name, _ = headForm(name, in)
		name += "_x4"
	} else {
		name += "_64_x1"
	}
	l.launch(name, divideUp(rows, C.BLOCK), in.heads, 1)
}

// tiledAttention launches as many blocks for each segment as one of average length has tiles. In a longer segment, each
// block loops over several tiles.
func (l *launcher) tiledAttention(name string, in C.attention_inputs, backward bool) {
	tiles := func(rows size) size { return max(1, divideUp(rows, max(1, in.segments)*C.ATTENTION_TILE)) }
	queryTiles, keyTiles := tiles(in.query_rows), size(0)
	if backward {
		keyTiles = tiles(in.key_rows)
	}
	l.slots = append(l.slots, uint64(queryTiles), uint64(keyTiles))

	// The size of shared memory must match the struct AttentionTiles in tiled_attention.cu.
	name, width := headForm(name, in)
	shared := C.ATTENTION_TILE * (2*2*(width+C.TILE_PITCH-C.TILE_COLUMNS) + 2*4)
	if in.bias != nil {
		shared += C.ATTENTION_TILE * (C.KINDS_PITCH + 4*(in.kind_count|1))
	}
	if backward {
		shared += 4 * in.kind_count * C.BLOCK
	}
	blocks := in.segments*in.heads*(queryTiles+keyTiles) + C.PADDING_BLOCKS
	l.start(name, [3]size{blocks, 1, 1}, shared, unsafe.Pointer(&l.slots[0]))
}
