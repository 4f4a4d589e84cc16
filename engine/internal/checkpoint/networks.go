package checkpoint

import (
	"encoding/json"
	"fmt"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/translation"
)

func decodeNetwork(header map[string]string) (network model.Network, context data.Context, err error) {
	switch header["model"] {
	case katana.Name:
		if network, err = build(header, katana.New); err == nil {
			context, err = data.ParseContext(header["context"])
		}
	case tanto.Name:
		network, err = build(header, tanto.New)
	case translation.Seq2Seq, translation.Seq2SeqContext, translation.Edits, translation.EditsContext:
		network, err = build(header, translation.New)
	default:
		err = fmt.Errorf("the file holds model %q, which this Tanto does not have; upgrade it", header["model"])
	}
	return network, context, err
}

func build[Config interface{ Check() error }, Vocabulary any, Network model.Network](
	header map[string]string, layOut func(Config, *Vocabulary) Network,
) (model.Network, error) {
	var (
		config     Config
		vocabulary Vocabulary
	)
	if err := json.Unmarshal([]byte(header["config"]), &config); err != nil {
		return nil, fmt.Errorf("broken configuration: %w", err)
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	decode := func(text []byte) error { return json.Unmarshal(text, &vocabulary) }
	if own, has := any(&vocabulary).(json.Unmarshaler); has {
		decode = own.UnmarshalJSON // spares a cold start two passes over the text
	}
	if err := decode([]byte(header["vocabulary"])); err != nil {
		return nil, fmt.Errorf("broken vocabulary: %w", err)
	}
	return layOut(config, &vocabulary), nil
}
