package data

import (
	"errors"
	"os"
)

// WriteGraphs writes graphs as one Arrow file, replacing any at the path.
// [ReadDataset] reads it back from a folder in which it is train.arrow.
func WriteGraphs(path string, context Context, graphs []Graph) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	w, err := newGraphWriter(file, context)
	if err != nil {
		return err
	}
	for i := range graphs {
		if err := writeGraph(w, &graphs[i]); err != nil {
			return err
		}
	}
	return w.Close()
}
