// Package model is where a network joins the engine. One that is registered here gets training on
// every back end and on several ranks, exact resuming, reports, safetensors and ONNX.
//
//	func init() { model.Register("mine", architecture{}) }
//
// An [Architecture] opens data and makes a [Network]. The network defines its loss with the layers of
// package nn, and gives a [Dataset] that collates examples into batches. docs/adding-a-model.md has an example.
package model

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Architecture is a kind of network.
type Architecture interface {
	// Defaults are its usual options. Model, Seed and Accumulate are filled in for it.
	Defaults() Options
	// Flags lists which it takes of the options that not every model has, by their JSON names.
	Flags() []string
	// Check refuses options with which no network can be built.
	Check(Options) error
	// Open reads the data sets that a user named, as far as is needed to count their examples.
	Open(paths []string) (Corpus, error)
	// New lays out an untrained network for a corpus. For a nil one it lays out the
	// smallest that the options allow, by which a run that cannot fit is refused early.
	New(Options, Corpus) (Network, error)
	// Load lays out the network that a stored header describes. The header may be damaged.
	Load(Header) (Network, error)
}

// Preparer is an Architecture that adds files of its own to each folder that `tanto prepare`
// writes, so that training need not parse or featurise.
type Preparer interface {
	// Prepare does nothing, and succeeds, if the folder has no data for this architecture.
	Prepare(ctx context.Context, folder string) error
}

// Corpus is opened training data. It may also be an io.Closer.
type Corpus interface {
	// Len counts the samples to train on, and those to validate on.
	Len() (train, valid int)
	// Hash identifies the training samples. A run resumes only on data with the hash that it stored.
	Hash() string
}

var registry = struct {
	sync.RWMutex
	byName map[string]Architecture
}{byName: map[string]Architecture{}}

// Register gives an architecture its name in commands and checkpoints. It panics if the name is taken.
func Register(name string, architecture Architecture) {
	registry.Lock()
	defer registry.Unlock()
	if registry.byName[name] != nil {
		panic("model: " + name + " is registered twice")
	}
	registry.byName[name] = architecture
}

// Names lists the registered architectures, sorted.
func Names() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.byName))
}

// Lookup finds a registered architecture.
func Lookup(name string) (Architecture, error) {
	registry.RLock()
	architecture := registry.byName[name]
	registry.RUnlock()
	if architecture == nil {
		return nil, fmt.Errorf("--model is %s; it must be one of %s", name, strings.Join(Names(), ", "))
	}
	return architecture, nil
}
