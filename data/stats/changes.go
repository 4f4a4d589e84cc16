// Package stats defines the parts of a data.Analysis. docs/analysis.md explains each measure.
// Shares are fractions.
package stats

// Unseen is the share of patches with something that the buggy code lacks within each window.
type Unseen struct {
	Line    float64 `json:"line"`
	Lines10 float64 `json:"lines_10"`
	Lines20 float64 `json:"lines_20"`
	File    float64 `json:"file"`
}

// Similarity compares each buggy line with its patch.
type Similarity struct {
	MeanDistance float64 `json:"mean_edit_distance"`
	Distance1    float64 `json:"edit_distance_1"`
	Distance2    float64 `json:"edit_distance_up_to_2"`
	MeanJaccard  float64 `json:"mean_jaccard"`
	MeanBLEU     float64 `json:"mean_bleu"`
	// The first histogram counts distances of 1 to 19, then of 20 and more. The others go by tenths.
	Distances [20]int `json:"edit_distance_histogram"`
	Jaccards  [10]int `json:"jaccard_histogram"`
	BLEUs     [10]int `json:"bleu_histogram"`
}

// SameTypes is the share of patches whose tokens have the same types as the bug's, in order.
type SameTypes struct {
	All     float64 `json:"all"`
	With    float64 `json:"with_new_tokens"`
	Without float64 `json:"without_new_tokens"`
}

// Nearest measures whether similar bugs have similar patches.
type Nearest struct {
	HeldOut int     `json:"held_out"`
	Among   int     `json:"among"`
	Given   []Given `json:"given_bug_bleu"`
	// A heat map counts neighbours by the tenth of their bugs' similarity, then of their patches'.
	BLEUs    [10][10]int `json:"bleu_heat_map"`
	Jaccards [10][10]int `json:"jaccard_heat_map"`
}

// Given covers the neighbours whose bugs have at least some BLEU.
type Given struct {
	AtLeast    float64 `json:"at_least"`
	Neighbours int     `json:"neighbours"`
	// LikePatches is the share whose patches have a BLEU of at least 0.5.
	LikePatches float64 `json:"like_patches"`
}

// Edit is what changes in a line, without the tokens that stay at either end.
type Edit struct {
	Old   string `json:"old"`
	New   string `json:"new"`
	Count int    `json:"count"`
}
