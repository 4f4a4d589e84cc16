package report

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"google.golang.org/protobuf/encoding/protowire"
)

// WriteEvents gives each run a subfolder with a TensorBoard event file, in place of an earlier report's.
func (r *Report) WriteEvents(folder string) error {
	for _, run := range r.runs {
		own := filepath.Join(folder, run.name)
		if err := os.MkdirAll(own, 0o777); err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(own, "events.out.tfevents.tanto"), run.events(), 0o666, renameio.WithTempDir(own)); err != nil {
			return err
		}
	}
	return nil
}

// events has the field numbers of TensorBoard's event.proto and summary.proto.
func (r run) events() []byte {
	file := appendRecord(nil, message{}.double(1, r.lines[0]["time"]).text(3, "brain.Event:2"))
	for _, line := range r.lines {
		var summary message
		for _, m := range measures {
			if value, has := line[m.field]; has {
				summary = summary.bytes(1, message{}.text(1, m.tag).float(2, float32(value)))
			}
		}
		file = appendRecord(file, message{}.double(1, line["time"]).int(2, int64(line["step"])).bytes(5, summary))
	}
	return file
}

// appendRecord frames a TFRecord: its length and its bytes, each with a masked CRC-32C.
func appendRecord(file, record []byte) []byte {
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(record))), record} {
		masked := bits.RotateLeft32(crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli)), -15) + 0xa282ead8
		file = binary.LittleEndian.AppendUint32(append(file, part...), masked)
	}
	return file
}

// message is an encoded protocol buffer, and each method appends a field. TensorBoard's own Go types come only with all of TensorFlow.
type message []byte

func (m message) int(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) float(field protowire.Number, value float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(value))
}

func (m message) double(field protowire.Number, value float64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}
