package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/ipc"
)

// Block is a record batch that can be read by itself.
type Block struct {
	schema message
	// messages are the dictionaries that it needs, and then the batch.
	messages []span
	// checksum is what the file states, or nil.
	checksum *uint32
}

// otherFormats are mistaken for Arrow IPC. The keys are their first bytes.
var otherFormats = map[string]string{
	"PAR1":             "it is Parquet",
	"FEA1":             "it is Feather 1; write Feather 2",
	"\x1f\x8b":         "it is compressed with gzip; unpack it",
	"\x28\xb5\x2f\xfd": "it is compressed with zstd as a whole; unpack it",
	"version ":         "it looks like a Git LFS pointer; run 'git lfs pull'",
}

// Index finds a file's record batches, without reading their bodies.
func Index(file *os.File) (schema *arrow.Schema, blocks []Block, err error) {
	defer Recover(&err)
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	head := make([]byte, headSize)
	if _, err := file.ReadAt(head, 0); err != nil && err != io.EOF {
		return nil, nil, err
	}
	var stored message
	switch {
	case bytes.HasPrefix(head, ipc.Magic):
		stored, blocks, err = indexFile(file, info.Size())
	case bytes.HasPrefix(head, continuation):
		stored, blocks, err = indexStream(file, info.Size())
	default:
		err = errors.New("not an Arrow IPC file or stream")
		for magic, format := range otherFormats {
			if bytes.HasPrefix(head, []byte(magic)) {
				err = fmt.Errorf("%w: %s", err, format)
			}
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if err := adaptSchema(stored); err != nil {
		return nil, nil, err
	}
	reader, err := newReader(stored, nil, 0)
	if err != nil {
		return nil, nil, err
	}
	return reader.Schema(), blocks, nil
}

// indexFile goes by the footer alone. Not every writer puts a whole stream before it.
func indexFile(file *os.File, size int64) (schema message, blocks []Block, err error) {
	footer, err := readFooter(file, size)
	if err != nil {
		return schema, nil, err
	}
	dictionaries, dictionariesErr := footer.messages(footerDictionaries)
	batches, batchesErr := footer.messages(footerBatches)
	schema, checksums, schemaErr := footer.schema(file, footer.metadata())
	if err := cmp.Or(dictionariesErr, batchesErr, schemaErr); err != nil {
		return schema, nil, err
	}
	end := int64(0)
	for _, place := range slices.Concat(dictionaries, batches) {
		end = max(end, place.end)
	}
	if _, err := readHeader(file, span{end, footer.start}, nil); err == nil {
		return schema, nil, damaged("its footer leaves out a record batch")
	}
	for i, batch := range batches {
		blocks = append(blocks, Block{schema: schema, messages: append(slices.Clip(dictionaries), batch)})
		if checksums != nil {
			blocks[i].checksum = &checksums[i]
		}
	}
	return schema, blocks, nil
}

// indexStream walks the messages, up to the end marker or, as that is optional, the end of the file.
func indexStream(file *os.File, size int64) (schema message, blocks []Block, err error) {
	dictionaries := map[int64][]span{}
	for place := (span{}); place.end < size; {
		content, err := readHeader(file, span{place.end, size}, nil)
		if err == io.EOF && place.end+prefixSize < size {
			return schema, nil, damaged("data follows its end marker")
		} else if err == io.EOF {
			break
		} else if err != nil {
			return schema, nil, err
		}
		m := parseMessage(content)
		body := m.GetInt64Slot(messageBody, 0)
		if body < 0 || body > size-place.end-int64(m.size) {
			return schema, nil, errTruncated
		}
		place = span{place.end, place.end + int64(m.size) + body}
		switch {
		case place.start == 0 && m.kind() == ipc.MessageSchema:
			schema = m
		case m.kind() == ipc.MessageDictionaryBatch:
			id := m.header().GetInt64Slot(dictionaryID, 0)
			if !m.header().GetBoolSlot(dictionaryIsDelta, false) {
				dictionaries[id] = nil
			}
			dictionaries[id] = append(dictionaries[id], place)
		case m.kind() == ipc.MessageRecordBatch:
			var needed []span
			for _, id := range slices.Sorted(maps.Keys(dictionaries)) {
				needed = append(needed, dictionaries[id]...)
			}
			blocks = append(blocks, Block{schema: schema, messages: append(needed, place)})
		default:
			return schema, nil, damaged("it has a message of another kind than a table's")
		}
	}
	if schema.Bytes == nil {
		return schema, nil, damaged("it does not start with a schema")
	}
	return schema, blocks, nil
}
