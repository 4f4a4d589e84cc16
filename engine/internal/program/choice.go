package program

import "slices"

// Choice is one softmax of a loss.
type Choice struct {
	Scores
	Targets *Tensor
	// Samples cuts its rows by sample. Without it, each row is one.
	Samples *Segments
}

// CheckArgmax tells of each row of the last run that has a target whether that scored best.
// The scores must be kept, and the inputs still as they were fed.
func (e *Executable) CheckArgmax(c Choice, tell func(sample int, right bool)) (err error) {
	read := func(t *Tensor) (values []float32) {
		if t != nil && err == nil {
			values, err = e.Read(t, nil)
		}
		return values
	}
	dense, ragged := read(c.Dense), read(c.Ragged)
	var starts []int32
	if c.Samples != nil {
		starts = fedAs[int32](c.Samples.offsets)
	}
	for row, target := range fedAs[int32](c.Targets) {
		if target < 0 || err != nil {
			continue
		}
		scores, sample := c.Row(row, dense, ragged), row
		if starts != nil {
			sample, _ = slices.BinarySearch(starts[1:], int32(row+1))
		}
		tell(sample, scores[target] == slices.Max(scores))
	}
	return err
}
