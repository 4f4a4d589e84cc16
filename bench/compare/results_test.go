package main

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func example() *results {
	r := &results{CPU: "Chip <A&B>", Threads: 2, GPU: "Card"}
	add := func(w workload, engine, mode string, graphs, nodes float64, resident, device int64) {
		r.Measurements = append(r.Measurements, measurement{w, engine, mode, "", figures{graphs, nodes, resident << 20, device << 20}, json.RawMessage(`{"ops":[1]}`)})
	}
	w := workload{Device: "cpu", Precision: "fp32", Task: training, Data: realSet, Batch: 10}
	add(w, tanto, "", 300, 60000, 100, 1)
	add(w, pytorch, "eager", 150, 15000, 900, 0) // the most graphs, but smaller ones
	add(w, pytorch, "compile", 100, 20000, 800, 0)
	add(w, pytorch, leanMode, 50, 10000, 400, 0)
	add(w, gorgonia, "", 7.5, 1500, 2000, 0)
	w.Batch = 64
	add(w, tanto, "", 150, 30000, 200, 1) // interrupted before its peers ran
	w.Batch, w.Precision, w.Emulated = 10, "bf16", true
	add(w, tanto, "", 250, 50000, 100, 1)
	add(w, pytorch, "eager", 125, 25000, 200, 0)
	w.Device, w.Emulated, w.Task = "cuda", false, inference
	add(w, tanto, "", 5000, 1e6, 900, 30)
	add(w, pytorch, "graphs", 10000, 2e6, 900, 300)
	return r
}

func TestTableComparesWithTheFastestAndTheLeanestMode(t *testing.T) {
	want := "### CPU training in fp32: Chip <A&B>, 2 threads\n\n" + tableHead + `| real | 10 | Tanto | 300 | 60,000 | 100 |  |  |
| | | PyTorch compile (fastest) | 100 | 20,000 | 800 | **3.00×** |  |
| | | PyTorch lean (leanest) | 50 | 10,000 | 400 |  | **0.25×** |
| | | gorgonia | 7.5 | 1,500 | 2,000 | 40.0× |  |
| real | 64 | Tanto | 150 | 30,000 | 200 |  |  |

### CPU training in bf16 (emulated): Chip <A&B>, 2 threads

` + tableHead + `| real | 10 | Tanto | 250 | 50,000 | 100 |  |  |
| | | PyTorch eager | 125 | 25,000 | 200 | **2.00×** | **0.50×** |

### CUDA inference in bf16: Card

` + tableHead + `| real | 10 | Tanto | 5,000 | 1,000,000 | 30 |  |  |
| | | PyTorch graphs | 10,000 | 2,000,000 | 300 | **0.50×** | **0.10×** |

` + tableNote
	if got := example().table(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestChartDrawsNativeTrainingToScale(t *testing.T) {
	var svg struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
		Texts []string `xml:"text"`
	}
	must(t, xml.Unmarshal([]byte(example().chart()), &svg))
	var widths []string
	for _, rect := range svg.Rects {
		widths = append(widths, rect.Width)
	}
	if want := []string{"100%", "400.0", "133.3", "10.0", "200.0"}; !slices.Equal(widths, want) {
		t.Errorf("the background and bars are %v wide, want %v", widths, want)
	}
	for _, want := range []string{"Tanto 60,000 (3.00×)", "PyTorch compile 20,000", "Tanto 30,000"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among the labels %q", want, svg.Texts)
		}
	}
}

func TestSavedResultsKeepEachOutputWhole(t *testing.T) {
	folder, want := t.TempDir(), example()
	must(t, want.save(folder))
	text, err := os.ReadFile(filepath.Join(folder, "results.json"))
	must(t, err)
	var got results
	must(t, json.Unmarshal([]byte(strings.Join(strings.Fields(string(text)), "")), &got))
	if !reflect.DeepEqual(got.Measurements, want.Measurements) {
		t.Errorf("got %+v, want %+v", got.Measurements, want.Measurements)
	}
	if c := got.Comparisons; len(c) != 3 || c[0].Fastest != "compile" || c[0].PyTorch != 20000 || c[0].Least != 400<<20 || c[0].Gorgonia != 1500 {
		t.Errorf("the comparisons are %+v", c)
	}
}

func TestBF16IsEmulatedWithoutItsInstructions(t *testing.T) {
	for flags, want := range map[string]bool{"avx2 avx512f f16c": true, "avx2 avx512_bf16": false, "amx_bf16": false} {
		if name, got := describeCPU("model name\t: Chip\nflags\t\t: " + flags + "\n"); name != "Chip" || got != want {
			t.Errorf("%s: got %q and %v, want Chip and %v", flags, name, got, want)
		}
	}
}

func TestFlags(t *testing.T) {
	parse := func(line string) (*config, error) {
		return parseFlags(flag.NewFlagSet("compare", flag.ContinueOnError), strings.Fields(line))
	}
	c, err := parse("-python p -batches 64,10,64")
	must(t, err)
	if !slices.Equal(c.batches, []int{10, 64}) {
		t.Errorf("got batches %v; a shared process needs them rising", c.batches)
	}
	for _, line := range []string{"", "-python p -batches 0", "-python p -modes fast", "-python p -precisions fp16", "-python p -time 0s"} {
		if _, err := parse(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
