package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSearchTrainsAsTrainDoesOverAnyGrid(t *testing.T) {
	prepared, folder, alone := tinyData(t), t.TempDir(), t.TempDir()
	flags := []string{"--model", "tanto", "--width", "16", "--layers", "1", "--steps", "2", "--warmup", "0", "--threads", "1"}
	output := succeed(t, append([]string{"search", prepared, "-o", folder, "--json", "--grid", "optimizer=adamw,muon", "--grid", `without=copy,"line,bias"`}, flags...)...)
	runs := decodeLines[struct{ Runs []searchPoint }](t, output)[0].Runs
	if len(runs) != 4 || runs[0].Layers != 1 || runs[0].loss() >= runs[3].loss() || len(runs[0].Flags) != 2 {
		t.Errorf("the runs are %s", output)
	}
	succeed(t, append([]string{"train", prepared, "-o", alone, "--optimizer", "muon", "--without", "line,bias"}, flags...)...)
	wantSameModel(t, filepath.Join(folder, "optimizer=muon-without=line%2Cbias"), alone)
}

func TestSearchRefusesABadGridBeforeItTrains(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "runs")
	many := "=1,2,3,4,5,6,7,8,9,10,11"
	for flags, cause := range map[string]string{
		"--grid lr": "such as", "--grid threads=1,2": "no flag that decides", "--grid lr=0.1,fast": `"fast"`, "--grid lr=0.1,-1": "positive",
		"--grid lr=1 --lr 2": "twice", "--grid lr=1 --grid lr=2": "twice", "--grid seed=1,1": "repeats", "--layers 2 --lr 1 --dropout 0": "nothing to search",
		"--grid seed" + many + " --grid batch" + many + " --grid warmup" + many: "over 1000",
	} {
		refuse(t, 2, cause, append([]string{"search", "unread", "-o", folder}, strings.Fields(flags)...)...)
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("a refused search made its folder")
	}
}
