package tanto

import (
	"sync"

	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// portable is the encoder and the decoder in one program, for another runtime.
type portable struct {
	*program.Portable
	scenes  *sceneInputs
	choices *choiceInputs
	scores  program.Scores
}

func (m *Model) newPortable(weights []float32) *portable {
	b := nn.NewBuilder(nil, false)
	p := &portable{scenes: m.newSceneInputs(b)}
	p.choices = m.newChoiceInputs(b, p.scenes.count, p.scenes.rows)
	p.scores = m.decode(b, m.encode(b, p.scenes, &nn.Dropout{}), p.scenes.scenes, p.choices, &nn.Dropout{})
	p.Portable = b.Portable(map[string]tensor{"piece_scores": p.scores.Dense, "option_scores": p.scores.Ragged}, weights)
	return p
}

// Portable returns the network for another runtime.
func (m *Model) Portable(weights []float32) *program.Portable { return m.newPortable(weights).Portable }

// NewRelay returns a searcher that has another runtime run the Portable, once for each choice.
func (m *Model) NewRelay(runtime program.Runtime) *Searcher {
	var (
		turn    sync.Mutex
		scenes  packedScenes
		choices packedChoices
	)
	p := m.newPortable(nil)
	return &Searcher{model: m, encode: func(*Look) error { return nil }, decode: func(l *Look) error {
		turn.Lock()
		defer turn.Unlock()
		scenes.pack(m, l)
		choices.pack(m, l)
		p.scenes.feed(&scenes)
		p.choices.feed(&choices)
		results, err := p.Run(runtime, p.scores.Dense, p.scores.Ragged)
		if err == nil {
			choices.deal(p.scores, results[p.scores.Dense], results[p.scores.Ragged], nil, l)
		}
		return err
	}}
}
