package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

const pipeBytes = 64 << 10

// blobSize reads a header of cat-file: "ID blob SIZE", or "ID missing".
func blobSize(header string) (size int, found bool) {
	_, digits, _ := strings.Cut(strings.TrimSpace(header), " blob ")
	size, err := strconv.Atoi(digits)
	return size, err == nil
}

// Sizes returns the size of each blob that the repository has.
func (r *Repository) Sizes(ctx context.Context, blobs []string) (map[string]int, error) {
	sizes := make(map[string]int, len(blobs))
	for len(blobs) > 0 {
		output, err := r.run(ctx, strings.Join(blobs, "\n")+"\n", "cat-file", "--batch-check", "--buffer")
		if err != nil && !Refused(err) {
			return nil, err
		}
		for header := range strings.Lines(output) {
			if size, found := blobSize(header); found {
				sizes[blobs[0]] = size
			}
			blobs = blobs[1:]
		}
		// Any that are left begin with the one that git failed on.
		blobs = blobs[min(1, len(blobs)):]
	}
	return sizes, nil
}

// Blobs yields the content of each blob in turn, or nil for one that is missing or damaged.
func (r *Repository) Blobs(ctx context.Context, blobs []string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for left := blobs; len(left) > 0; {
			cmd := r.command(ctx, strings.Join(left, "\n")+"\n", "cat-file", "--batch", "--buffer")
			output, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				yield(nil, classifyError(cmd, err))
				return
			}
			for stream := bufio.NewReaderSize(output, pipeBytes); len(left) > 0; left = left[1:] {
				content, err := readBlob(stream)
				if err != nil {
					break
				}
				if !yield(content, nil) {
					cancel()
					_ = cmd.Wait() // killed just now
					return
				}
			}
			_ = output.Close() // so that a git which still writes ends
			if err := classifyError(cmd, cmd.Wait()); err != nil && !Refused(err) {
				yield(nil, err)
				return
			}
			if len(left) > 0 && !yield(nil, nil) {
				return
			}
			left = left[min(1, len(left)):]
		}
	}
}

func readBlob(stream *bufio.Reader) ([]byte, error) {
	header, err := stream.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, err
	}
	size, found := blobSize(header)
	if !found {
		return nil, fmt.Errorf("not a blob: %s", header)
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(stream, content)
	return content[:size], err
}
