package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v16/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// checksumsKey names, in the footer's metadata, eight hex digits of CRC-32C for each part of a file: first
// for the schema and the footer's other metadata, then for each record batch. It is not in the schema's
// metadata, because other programs copy that into the files that they derive from ours.
const checksumsKey = "tanto.crc32c"

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	errChecksum = damaged("a checksum does not match")
)

// Slots of the tables in Arrow's File.fbs, and the size of its struct Block.
const (
	footerVersion, footerSchema, footerDictionaries, footerBatches, footerMetadata = 4, 6, 8, 10, 12
	entryKey, entryValue                                                           = 4, 6
	blockSize                                                                      = 24
)

// A file starts with the magic string, padded, and ends with the footer's length and the magic string.
const headSize, tailSize = 8, 10

// footer is the table of contents of the file format. Arrow's Go library can neither write nor read its metadata.
type footer struct {
	flatbuffers.Table
	start int64 // in the file
}

func readFooter(file *os.File, size int64) (footer, error) {
	tail := make([]byte, tailSize)
	if _, err := file.ReadAt(tail, max(0, size-tailSize)); err != nil || !bytes.HasSuffix(tail, ipc.Magic) {
		return footer{}, errTruncated
	}
	start := size - tailSize - int64(binary.LittleEndian.Uint32(tail))
	if start < headSize {
		return footer{}, damaged("its footer is longer than the file")
	}
	content, err := span{start, size - tailSize}.read(file, nil)
	if err != nil {
		return footer{}, err
	}
	return footer{root(content), start}, nil
}

// messages returns the places of the dictionaries or of the record batches.
func (f footer) messages(slot flatbuffers.VOffsetT) ([]span, error) {
	blocks := structs(&f.Table, slot, blockSize)
	places := make([]span, len(blocks)/blockSize)
	total := int64(0)
	for i := range places {
		block := blocks[i*blockSize:]
		start, header, body := flatbuffers.GetInt64(block), int64(flatbuffers.GetInt32(block[8:])), flatbuffers.GetInt64(block[16:])
		total += header + body
		if min(header, body) < 0 || start < headSize || max(start, body, total, start+header+body) > f.start {
			return nil, damaged("its footer points outside the file")
		}
		places[i] = span{start, start + header + body}
	}
	return places, nil
}

func (f footer) metadata() map[string]string {
	metadata := map[string]string{}
	for entry := range tables(&f.Table, footerMetadata) {
		metadata[stringAt(entry, entryKey)] = stringAt(entry, entryValue)
	}
	return metadata
}

// FooterMetadata returns what a [Writer] stored in a file that [Index] has verified, or nil for any other file.
func FooterMetadata(file *os.File) map[string]string {
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	defer Recover(&err)
	footer, err := readFooter(file, info.Size())
	if err != nil {
		return nil
	}
	if metadata := footer.metadata(); metadata[checksumsKey] != "" {
		return metadata
	}
	return nil
}

// schema also returns the checksums of the record batches, or nil if the file has none.
func (f footer) schema(file *os.File, metadata map[string]string) (_ message, checksums []uint32, err error) {
	digits, has := metadata[checksumsKey]
	if !has {
		b := flatbuffers.NewBuilder(len(f.Bytes))
		schema := addTable(b, child(&f.Table, footerSchema))
		b.StartObject(3)
		b.PrependInt16Slot(slotNumber(messageVersion), f.GetInt16Slot(footerVersion, 0), 0)
		b.PrependByteSlot(slotNumber(messageKind), byte(ipc.MessageSchema), 0)
		b.PrependUOffsetTSlot(slotNumber(messageHeader), schema, 0)
		b.Finish(b.EndObject())
		return message{Table: root(b.FinishedBytes())}, nil, nil
	}
	// We wrote the file. The checksum is of the schema's first copy, after the magic string.
	content, headerErr := readHeader(file, span{headSize, f.start}, nil)
	raw, err := hex.DecodeString(digits)
	if err != nil || headerErr != nil || len(raw) != crc32.Size*(1+vectorLength(&f.Table, footerBatches)) {
		return message{}, nil, errChecksum
	}
	for sum := range slices.Chunk(raw, crc32.Size) {
		checksums = append(checksums, binary.BigEndian.Uint32(sum))
	}
	if checksums[0] != schemaChecksum(content, metadata) {
		return message{}, nil, errChecksum
	}
	return parseMessage(content), checksums[1:], nil
}

func schemaChecksum(schema []byte, metadata map[string]string) uint32 {
	sum := crc32.Checksum(schema, castagnoli)
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if key != checksumsKey {
			sum = crc32.Update(sum, castagnoli, []byte(key+"\x00"+metadata[key]+"\x00"))
		}
	}
	return sum
}

// encodeFooter takes the schema's message, and the record batches as Block structs.
func encodeFooter(schema, batches []byte, metadata map[string]string) []byte {
	b := flatbuffers.NewBuilder(len(schema) + 2*len(batches))
	schemaTable := addTable(b, parseMessage(schema).header())
	dictionaries, records := addStructs(b, nil, blockSize), addStructs(b, batches, blockSize)
	var entries []flatbuffers.UOffsetT
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		keyText, valueText := b.CreateString(key), b.CreateString(metadata[key])
		b.StartObject(2)
		b.PrependUOffsetTSlot(slotNumber(entryKey), keyText, 0)
		b.PrependUOffsetTSlot(slotNumber(entryValue), valueText, 0)
		entries = append(entries, b.EndObject())
	}
	entryList := b.CreateVectorOfTables(entries)
	b.StartObject(5)
	b.PrependInt16Slot(slotNumber(footerVersion), int16(ipc.MetadataV5), 0)
	b.PrependUOffsetTSlot(slotNumber(footerSchema), schemaTable, 0)
	b.PrependUOffsetTSlot(slotNumber(footerDictionaries), dictionaries, 0)
	b.PrependUOffsetTSlot(slotNumber(footerBatches), records, 0)
	b.PrependUOffsetTSlot(slotNumber(footerMetadata), entryList, 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}
