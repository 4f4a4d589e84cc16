// Repair measures tanto repair, as docs/candidates.md describes:
//
//	go run ./bench/repair [-split test] [-budget 2m] [-o results.jsonl] bugs CLONES
//	go run ./bench/repair [-split test] [-budget 15s] [-o results.jsonl] functions
//	go run ./bench/repair select CLONES > bench/repair/bugs.tsv
//	go run ./bench/repair pairs CLONE... > pairs.jsonl
//
// The first undoes the real fixes of bugs.tsv, one at a time. CLONES is a folder with a clone of each repository in
// projects.tsv, under the repository's name, and with the packages that its tests need in its node_modules. The clones
// are only read: the work is done in CLONES/.work. The second takes the single functions of functions/. Both print
// a table, add a line of JSON for each bug to the -o file, and skip the bugs that it has already. The third makes the list.
// The fourth writes the small fixes of other repositories as a pairs file, for work on the candidates.
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"
)

func main() {
	var m measurement
	flag.StringVar(&m.tanto, "tanto", "bin/tanto", "the `binary` to measure")
	flag.DurationVar(&m.budget, "budget", 0, "the `time` for each bug (default 2m, or 15s for a function)")
	flag.StringVar(&m.resultsPath, "o", "repair.jsonl", "the `file` of results")
	flag.BoolVar(&m.asJSON, "json", false, "print JSON in place of the table")
	split := flag.String("split", "test", "test, or dev for the bugs that were used in development")
	only := flag.String("only", "", "take only the bugs, or select only from the repositories, whose names match this `regexp`")
	flag.Parse()
	log.SetFlags(0)
	filter, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var tasks []task
	switch command := flag.Arg(0); {
	case *split != "test" && *split != "dev":
		log.Fatalf("-split is %q; it must be test or dev", *split)
	case command == "select" && flag.NArg() == 2:
		err = selectBugs(ctx, flag.Arg(1), filter, os.Stdout)
	case command == "pairs" && flag.NArg() > 1:
		err = writePairs(ctx, flag.Args()[1:], os.Stdout)
	case command == "bugs" && flag.NArg() == 2:
		m.budget = cmp.Or(m.budget, 2*time.Minute)
		tasks, err = bugTasks(flag.Arg(1), *split)
	case command == "functions" && flag.NArg() == 1:
		m.budget = cmp.Or(m.budget, 15*time.Second)
		tasks = functionTasks(*split)
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err == nil && flag.Arg(0) != "select" && flag.Arg(0) != "pairs" {
		err = m.run(ctx, slices.DeleteFunc(tasks, func(t task) bool { return !filter.MatchString(t.name) }), os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}
