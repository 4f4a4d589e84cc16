package cli

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/server"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newServeCommand) }

const tokenVariable = "TANTO_TOKEN"

// A CPU serves fastest as separate cores, each with its own copy of the weights. A GPU needs large batches.
const mostReplicas, workersPerReplica, workersPerGPU, mostHeld = 16, 4, 64, 100_000

// garbageRoom lets about so much garbage gather between collections. A request leaves a few megabytes.
const garbageRoom = 64 << 20

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [--model MODEL] [--addr HOST:PORT]",
		Short: "Answer requests for patches over HTTP, and show a page to try it",
		Long: `Serve POST /v1/fix, the Open Inference Protocol under /v2, Prometheus metrics
at /metrics, and a page at /.

SIGHUP reloads the model. SIGTERM finishes the open requests, and exits.
With ` + tokenVariable + ` or --token-file, requests need that bearer token.`,
		Example: `  tanto serve --model runs/first
  curl -d '{"source": "f(a.lenght)", "line": 1}' 127.0.0.1:8080/v1/fix`,
		Args: cobra.NoArgs,
	}
	choice, options, flags := addModelFlags(cmd), server.Options{Version: version(), Threshold: defaultThreshold}, cmd.Flags()
	address := flags.String("addr", "127.0.0.1:8080", "`host:port` to listen on")
	tokenFile := flags.String("token-file", "", "`file` with the bearer token that requests must give")
	origins := flags.StringArray("trusted-origin", nil, "another site whose pages may send requests, as `scheme://host[:port]`; may be repeated")
	flags.Int64Var(&options.MaxBody, "max-body", 1<<20, "most `bytes` in a request")
	flags.DurationVar(&options.Timeout, "timeout", 10*time.Second, "time for a request to arrive, and again for it to be answered")
	flags.IntVar(&options.Workers, "workers", 0, "requests in progress at once (default 4 a core, or 64 on a GPU)")
	flags.IntVar(&options.Queue, "queue", 256, "requests that may wait for a worker")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch _, _, err := net.SplitHostPort(*address); {
		case err != nil:
			return usagef("--addr must be HOST:PORT: %v", err)
		case options.MaxBody < 1 || options.Timeout <= 0:
			return usagef("--max-body and --timeout must be positive")
		case min(options.Workers, options.Queue) < 0 || max(options.Workers, options.Queue) > mostHeld:
			return usagef("--workers and --queue must be 0 to %d", mostHeld)
		}
		options.Origins = http.NewCrossOriginProtection()
		for _, origin := range *origins {
			if err := options.Origins.AddTrustedOrigin(strings.TrimSuffix(origin, "/")); err != nil {
				return usagef("--trusted-origin: %v", err)
			}
		}
		if options.Token, err = readToken(*tokenFile); err != nil {
			return err
		}
		if err := choice.check(); err != nil {
			return err
		}
		devices, err := openReplicas(*choice.device)
		for _, device := range devices {
			defer device.Close()
		}
		if err != nil {
			return err
		}
		if options.Workers == 0 && devices[0].Kind == "cuda" {
			options.Workers = workersPerGPU
		}
		options.Workers = cmp.Or(options.Workers, workersPerReplica*len(devices))
		options.Search, options.Log = choice.search, log.New(cmd.ErrOrStderr(), "", 0)
		options.Load = func() ([]*engine.Model, error) { return loadReplicas(devices, choice.path, choice.search) }
		return serve(cmd.Context(), *address, options)
	}
	return cmd
}

// maxTokenBytes is all that a request's headers may take.
const maxTokenBytes = 1 << 20

func readToken(path string) (string, error) {
	token, given := os.LookupEnv(tokenVariable)
	if path != "" {
		content, err := data.ReadFile(path, maxTokenBytes)
		if err != nil {
			return "", err
		}
		token, given = strings.TrimPrefix(string(content), "\uFEFF"), true
	}
	token = strings.TrimSpace(token)
	if given && (token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("the token in %s must be one word of ASCII", cmp.Or(path, tokenVariable))
	}
	return token, nil
}

// openReplicas shares the threads among several CPU devices, or opens the one GPU.
func openReplicas(choice deviceFlags) (devices []*kernels.Device, err error) {
	threads := cmp.Or(choice.Threads, runtime.GOMAXPROCS(0))
	count := max(1, min(threads, mostReplicas))
	for choice.Threads = threads / count; len(devices) < count; {
		device, err := choice.open()
		if err != nil {
			return devices, err
		}
		if devices = append(devices, device); device.Kind == "cuda" {
			break
		}
	}
	return devices, nil
}

func loadReplicas(devices []*kernels.Device, path string, search engine.Search) ([]*engine.Model, error) {
	replicas, err := engine.LoadEach(devices, path)
	if err != nil {
		return nil, err
	}
	if err := replicas[0].CanSearch(search); err != nil {
		for _, model := range replicas {
			model.Close()
		}
		return nil, err
	}
	return replicas, nil
}

func serve(ctx context.Context, address string, options server.Options) error {
	defer runtime.KeepAlive(make([]byte, garbageRoom)) // never touched, so it takes no memory itself
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	s, err := server.New(options)
	if err != nil {
		return err
	}
	defer s.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	options.Log.Printf("Listening on http://%s", listener.Addr())
	if options.Token == "" && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		options.Log.Printf("Anyone who can reach it may use it; set %s to require a token.", tokenVariable)
	}
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, listener) }()
	for {
		select {
		case <-hangups:
			_ = s.Reload() // it logs a failure, and keeps the old model
		case err := <-ended:
			return err
		}
	}
}
