// Serving measures `tanto serve` under load: fixes a second, latencies, and memory.
//
//	go run ./bench/serving -model runs/katana -requests 100000 corpus/test.jsonl.gz
//
// It starts the server, and asks for the buggy lines of the files that have about 100 lines.
// Its clients share the server's cores.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/data"
)

const fewestLines, mostLines, rounds = 90, 110, 10

func main() {
	tanto := flag.String("tanto", "bin/tanto", "the binary")
	model := flag.String("model", "builtin", "the model to serve")
	clients := flag.Int("clients", 16, "requests in flight")
	requests := flag.Int("requests", 5000, "requests in all")
	top := flag.Int("top", 5, "patches in an answer")
	asJSON := flag.Bool("json", false, "print the rate and the latencies of all requests as JSON, and the table to standard error")
	if flag.Parse(); flag.NArg() < 1 || *clients < 1 || *requests < rounds {
		log.Fatal("usage: serving [flags] PAIRS [flags of tanto serve]")
	}
	bodies, err := readBodies(flag.Arg(0), *top)
	if err == nil {
		server := exec.Command(*tanto, append([]string{"serve", "--addr", "127.0.0.1:0", "--model", *model}, flag.Args()[1:]...)...)
		err = measure(server, bodies, *clients, *requests, *asJSON)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readBodies(path string, top int) (bodies [][]byte, err error) {
	for pair, err := range data.ReadPairs(path) {
		if err != nil {
			return nil, err
		}
		if lines := strings.Count(pair.Buggy, "\n"); lines >= fewestLines && lines <= mostLines && pair.Line > 0 {
			body, _ := json.Marshal(map[string]any{"source": pair.Buggy, "line": pair.Line, "top": top}) // text and numbers
			bodies = append(bodies, body)
		}
	}
	if len(bodies) == 0 {
		return nil, fmt.Errorf("%s has no pair with a line and a source of %d to %d lines", path, fewestLines, mostLines)
	}
	return bodies, nil
}

func measure(server *exec.Cmd, bodies [][]byte, clients, requests int, asJSON bool) (err error) {
	messages, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()) }()
	greeting, _ := bufio.NewReader(messages).ReadString('\n')
	url, listening := strings.CutPrefix(strings.TrimSpace(greeting), "Listening on ")
	if !listening {
		return errors.New(greeting)
	}
	go func() { _, _ = io.Copy(os.Stderr, messages) }()

	load := &load{client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}, url: url, bodies: bodies, clients: clients, table: os.Stdout}
	if asJSON {
		load.table = os.Stderr
	}
	fmt.Fprintf(load.table, "%d files, %d clients\n%9s %8s %10s %8s %10s %12s\n", len(bodies), clients, "requests", "fixes/s", "median ms", "p99 ms", "memory MB", "parts/batch")
	var all []time.Duration
	began := time.Now()
	for range rounds {
		since := time.Now()
		latencies, err := load.run(requests / rounds)
		if err != nil {
			return err
		}
		all = append(all, latencies...)
		if _, err := load.print(strconv.Itoa(len(all)), latencies, time.Since(since)); err != nil {
			return err
		}
	}
	whole, err := load.print("all", all, time.Since(began))
	if err != nil || !asJSON {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(whole)
}

type load struct {
	client  http.Client
	url     string
	bodies  [][]byte
	clients int
	sent    int
	table   io.Writer
}

type figures struct {
	Files    int     `json:"files"`
	Clients  int     `json:"clients"`
	Rate     float64 `json:"fixes_per_second"`
	MedianMS float64 `json:"median_ms"`
	P99MS    float64 `json:"p99_ms"`
}

func read(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, err
}

// run has each client send its next request as soon as it has an answer.
func (l *load) run(requests int) ([]time.Duration, error) {
	var (
		group errgroup.Group
		next  atomic.Int64
	)
	latencies := make([]time.Duration, requests)
	for range l.clients {
		group.Go(func() error {
			for i := int(next.Add(1) - 1); i < requests; i = int(next.Add(1) - 1) {
				began, body := time.Now(), l.bodies[(l.sent+i)%len(l.bodies)]
				if _, err := read(l.client.Post(l.url+"/v1/fix", "application/json", bytes.NewReader(body))); err != nil {
					return err
				}
				latencies[i] = time.Since(began)
			}
			return nil
		})
	}
	err := group.Wait()
	l.sent += requests
	return latencies, err
}

func (l *load) print(label string, latencies []time.Duration, took time.Duration) (figures, error) {
	metrics, err := read(l.client.Get(l.url + "/metrics"))
	metric := func(name string) (value float64) {
		if found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics); found != nil {
			value, _ = strconv.ParseFloat(string(found[1]), 64)
		}
		return value
	}
	slices.Sort(latencies)
	quantile := func(share float64) float64 { return 1000 * latencies[int(share*float64(len(latencies)))].Seconds() }
	f := figures{len(l.bodies), l.clients, float64(len(latencies)) / took.Seconds(), quantile(0.5), quantile(0.99)}
	fmt.Fprintf(l.table, "%9s %8.0f %10.1f %8.1f %10.0f %12.2f\n", label, f.Rate, f.MedianMS, f.P99MS,
		metric("process_resident_memory_bytes")/1e6, metric("tanto_device_batch_parts_total")/metric("tanto_device_batches_total"))
	return f, err
}
