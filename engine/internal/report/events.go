package report

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/engine/internal/wire"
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
	file := appendRecord(nil, wire.Message{}.Double(1, r.lines[0]["time"]).Text(3, "brain.Event:2"))
	for _, line := range r.lines {
		var summary wire.Message
		for _, m := range measures {
			if value, has := line[m.field]; has {
				summary = summary.Bytes(1, wire.Message{}.Text(1, m.tag).Float(2, float32(value)))
			}
		}
		file = appendRecord(file, wire.Message{}.Double(1, line["time"]).Int(2, int64(line["step"])).Bytes(5, summary))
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
