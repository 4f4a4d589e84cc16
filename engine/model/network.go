package model

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Network is a model's structure. The engine keeps its weights, in one buffer that Parameters describes.
type Network interface {
	// Parameters lists the weights.
	Parameters() *nn.Parameters
	// Header is what a checkpoint must store for [Architecture.Load].
	Header() (Header, error)
	// CopySize sets the options that the network's structure fixes, for a run that starts from it.
	CopySize(to *Options)
	// Datasets turns a corpus of its architecture into examples. A dataset may also be an io.Closer.
	Datasets(Corpus, Options) (train, valid Dataset, err error)
	// Loss adds the forward pass to b. The dropout is 0 outside training.
	Loss(b *nn.Builder, dropout float64) Objective
}

// Exportable is a Network that can be written as ONNX.
type Exportable interface {
	// Export adds inference to b, and names every input by b.Name and every result by b.Output.
	Export(b *nn.Builder)
}

// Objective is the loss of a batch, inside a program.
type Objective struct {
	// Loss has one column, and a row for each example of the batch. Later rows are padding, and count for nothing.
	Loss *ml.Tensor
	// Choices are the softmaxes whose accuracy validation reports.
	Choices []ml.Choice
	// Feed gives the program's inputs the values of a collated batch.
	Feed func(Batch)
}

// Header is the description of a network that is stored with its weights.
type Header struct {
	// Config and Vocabulary are JSON.
	Config, Vocabulary json.RawMessage
	// Context names the part of a file that a graph is made from, for a network that reads such graphs.
	Context string
}

// NewHeader encodes a configuration and a vocabulary, which may be nil.
func NewHeader(config, vocabulary any) (Header, error) {
	configText, configErr := json.Marshal(config)
	vocabularyText, vocabularyErr := json.Marshal(vocabulary)
	return Header{Config: configText, Vocabulary: vocabularyText}, errors.Join(configErr, vocabularyErr)
}

// Decode is the inverse of [NewHeader]. It passes over the vocabulary if that is nil.
func (h Header) Decode(config, vocabulary any) (err error) {
	if err := json.Unmarshal(h.Config, config); err != nil {
		return fmt.Errorf("broken configuration: %w", err)
	}
	if own, has := vocabulary.(json.Unmarshaler); has {
		err = own.UnmarshalJSON(h.Vocabulary) // spares a cold start two passes over the text
	} else if vocabulary != nil {
		err = json.Unmarshal(h.Vocabulary, vocabulary)
	}
	if err != nil {
		return fmt.Errorf("broken vocabulary: %w", err)
	}
	return nil
}
