package server

import (
	"sync"

	"github.com/tanto-repair/tanto/engine"
)

// models holds the replicas that new requests get. A request ends on those that it began with.
type models struct {
	replacing sync.Mutex
	mutex     sync.Mutex
	current   *generation
	// Those of earlier generations:
	batches, parts int64
}

type generation struct {
	replicas []*engine.Model
	users    sync.WaitGroup
}

func (m *models) take(worker int) (model *engine.Model, release func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.current.users.Add(1)
	return m.current.replicas[worker%len(m.current.replicas)], m.current.users.Done
}

func (m *models) name() string {
	model, release := m.take(0)
	defer release()
	return model.Name()
}

func (m *models) counts() (batches, parts int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	batches, parts = m.current.counts()
	return m.batches + batches, m.parts + parts
}

// replace returns once the old generation is freed, so that there are never more than two.
func (m *models) replace(load func() ([]*engine.Model, error)) error {
	m.replacing.Lock()
	defer m.replacing.Unlock()
	replicas, err := load()
	if err != nil {
		return err
	}
	m.mutex.Lock()
	old := m.current
	m.current = &generation{replicas: replicas}
	if old != nil {
		defer old.close()
		batches, parts := old.counts()
		m.batches, m.parts = m.batches+batches, m.parts+parts
	}
	m.mutex.Unlock()
	return nil
}

func (m *models) close() {
	m.replacing.Lock()
	defer m.replacing.Unlock()
	m.current.close()
}

func (g *generation) counts() (batches, parts int64) {
	for _, model := range g.replicas {
		b, p := model.Batches()
		batches, parts = batches+b, parts+p
	}
	return batches, parts
}

func (g *generation) close() {
	g.users.Wait()
	for _, model := range g.replicas {
		model.Close()
	}
}
