// Slips writes a held-out set of everyday mistakes in JavaScript, TypeScript and React as a pairs file:
//
//	go run ./bench/slips valid|test > pairs.jsonl
//
// The validation set is for choosing between designs, and the test set only for final scores.
// Train on neither. The head of valid.txtar describes the format of the cases.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

//go:embed valid.txtar
var validSet []byte

//go:embed test.txtar
var testSet []byte

var sets = map[string][]byte{"valid": validSet, "test": testSet}

// slip is a pair and the kind of mistake that it shows.
type slip struct {
	data.Pair
	Kind string `json:"kind"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || sets[os.Args[1]] == nil {
		log.Print("usage: go run ./bench/slips valid|test")
		os.Exit(2)
	}
	if err := writePairs(os.Stdout, sets[os.Args[1]]); err != nil {
		log.Fatal(err)
	}
}

func writePairs(w io.Writer, archive []byte) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, file := range txtar.Parse(archive).Files {
		s, err := readSlip(file)
		if err != nil {
			return err
		}
		if err := encoder.Encode(s); err != nil {
			return err
		}
	}
	return nil
}

// readSlip splits a case into its buggy and fixed sources. The pair's line is the first marked one,
// so for an inserted statement it is the line of the buggy source that follows the insertion.
func readSlip(file txtar.File) (slip, error) {
	kind, _ := path.Split(file.Name)
	language, known := slicer.LanguageOf(file.Name)
	if kind == "" || !known {
		return slip{}, fmt.Errorf("case %s: want a name such as missing-await/load-user.ts", file.Name)
	}
	pair := data.Pair{ID: file.Name, Language: language.String()}
	number := 0
	for line := range strings.Lines(string(file.Data)) {
		number++
		switch line[0] {
		case '-':
			pair.Buggy += line[1:]
		case '+':
			pair.Fixed += line[1:]
		default:
			pair.Buggy += line
			pair.Fixed += line
			continue
		}
		if pair.Line == 0 {
			pair.Line = number
		}
	}
	if pair.Line == 0 {
		return slip{}, fmt.Errorf("case %s: no line starts with - or +", file.Name)
	}
	return slip{pair, path.Clean(kind)}, nil
}
