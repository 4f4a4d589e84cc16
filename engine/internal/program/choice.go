package program

import "slices"

// Choice is one softmax of a loss.
type Choice struct {
	Scores
	Targets *Tensor
	// Samples groups the rows by example. Without it, each row is an example.
	Samples *Segments
	// Accepts, if set, says whether a class is as right as a row's target.
	Accepts func(row, class int) bool
}

// CheckArgmax reports, for each row of the last run that has a target, whether the target had the highest score. The scores
// must have been kept, and the inputs not fed again.
func (e *Executable) CheckArgmax(c Choice, report func(sample int, right bool)) (err error) {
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
		best := slices.Max(scores)
		class := slices.Index(scores, best) // -1 for NaN
		report(sample, scores[target] == best || c.Accepts != nil && class >= 0 && c.Accepts(row, class))
	}
	return err
}
