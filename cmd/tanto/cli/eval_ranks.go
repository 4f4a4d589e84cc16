package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/data"
)

// rankedPair is a line of --ranks. Ids may repeat, so Row gives the pair's place in its file, from 1.
type rankedPair struct {
	ID   string `json:"id"`
	Row  int    `json:"row"`
	Rank int    `json:"rank"`
}

// assignRanksPaths gives each model its --ranks, and refuses one that would replace an input or another model's.
func (f *evalFlags) assignRanksPaths(models []*entrant, pairsPath string) error {
	if len(f.ranksPaths) > 0 && len(f.ranksPaths) != len(models) {
		return usagef("give one --ranks for each model that runs, in the same order: there are %d for %d", len(f.ranksPaths), len(models))
	}
	inputs := []string{pairsPath}
	for _, e := range f.entrants {
		if e.Stored {
			inputs = append(inputs, e.Name)
		}
	}
	for _, path := range f.paths {
		inputs = append(inputs, modelFiles(path)...)
	}
	taken := map[string]bool{}
	for i, path := range f.ranksPaths {
		absolute, err := filepath.Abs(path)
		if err == nil && taken[absolute] {
			err = usagef("--ranks %s is given twice; each model needs a file of its own", path)
		} else if err == nil {
			err = checkOutput("--ranks", path, ranksFile, inputs...)
		}
		if err != nil {
			return err
		}
		models[i].ranksPath, taken[absolute] = path, true
	}
	return nil
}

func writeRanks(path string, pairs []data.Pair, rows, ranks []int) error {
	var lines bytes.Buffer
	for i, pair := range pairs {
		if err := printJSON(&lines, rankedPair{pair.ID, rows[i], ranks[i]}); err != nil {
			return err
		}
	}
	return outfile.Write(path, lines.Bytes())
}

func (f *evalFlags) readStoredRanks(warnings io.Writer, pairs []data.Pair, rows []int) (err error) {
	for _, e := range f.entrants {
		if !e.Stored {
			continue
		}
		if e.ranks, err = readRanks(e.Name, pairs, rows); err != nil {
			return err
		}
		if f.search.Top > 5 && slices.Max(e.ranks) <= 5 {
			fmt.Fprintf(warnings, "tanto: warning: %s has no rank over 5; unless it was written with --top 25, its top-25 is too low\n", e.Name)
		}
	}
	return nil
}

const maxRanksBytes = 256 << 20

// readRanks returns the stored rank of each pair. The file may have those of other rows too, as it does without --filter.
func readRanks(path string, pairs []data.Pair, rows []int) ([]int, error) {
	text, err := data.ReadFile(path, maxRanksBytes)
	if err != nil {
		return nil, err
	}
	byRow, number := map[int]rankedPair{}, 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		stored := rankedPair{Rank: -1}
		if len(byRow) < len(rows) {
			stored.Row = rows[len(byRow)] // the release wrote no rows, and its lines are in the pairs' order
		}
		if err := json.Unmarshal(line, &stored); err != nil || stored.Rank < 0 {
			return nil, fmt.Errorf(`line %d of %s is not {"id", "row", "rank"}; --stored takes a file that --ranks wrote`, number, path)
		} else if _, repeated := byRow[stored.Row]; repeated || stored.Row < 1 {
			return nil, fmt.Errorf("line %d of %s is one too many: each pair must have one rank", number, path)
		}
		byRow[stored.Row] = stored
	}
	ranks := make([]int, len(pairs))
	for i, pair := range pairs {
		stored, found := byRow[rows[i]]
		if !found {
			return nil, fmt.Errorf("%s has no rank for pair %d, %q; give the pairs and the --filter that it was written for", path, rows[i], pair.ID)
		} else if stored.ID != pair.ID {
			return nil, fmt.Errorf("%s was written for other pairs: its pair %d is %q, not %q", path, rows[i], stored.ID, pair.ID)
		}
		ranks[i] = stored.Rank
	}
	return ranks, nil
}
