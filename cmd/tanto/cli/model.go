package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

// The search's memory grows with the beam, and the beam with --top.
const maxBeam = 1000

// modelFlags are the flags of every command that uses a trained model.
type modelFlags struct {
	path   string
	search engine.Search
	device *deviceFlags
	// paths has each --model of a command that takes several. path is the last.
	paths []string
	merge bool
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	m := &modelFlags{search: engine.Search{Top: 5}, device: addDeviceFlags(cmd)}
	cmd.Flags().StringVar(&m.path, "model", engine.BuiltIn, "a run's folder, or a .safetensors `file`")
	cmd.Flags().IntVar(&m.search.Beam, "beam", 0, "unfinished edits kept after each choice (default 14 to 25 by the model, or --top if more)")
	cmd.Flags().IntVar(&m.search.PerSpan, "per-span", 0, "edit models: most `lines` of the beam that share a pair of pointers")
	cmd.Flags().BoolVar(&m.search.Anywhere, "anywhere", false, "katana: allow edits anywhere in the line's context, as the paper does")
	return m
}

// takeSeveral adds --merge, and lets --model be given several times. It passes each path to add.
func (m *modelFlags) takeSeveral(cmd *cobra.Command, add func(path string)) {
	cmd.Flags().BoolVar(&m.merge, "merge", false, "use all the --model flags as one ensemble, which averages their scores")
	cmd.Flags().Lookup("model").Value = &repeatedFlag{last: m.path, add: func(path string) {
		m.path, m.paths = path, append(m.paths, path)
		add(path)
	}}
}

// repeatedFlag is a string flag that passes on each value as it is given. Unlike pflag's
// arrays it keeps the type "string", which the released flags have, and the order among several flags.
type repeatedFlag struct {
	last string
	add  func(string)
}

func (f *repeatedFlag) Type() string { return "string" }

func (f *repeatedFlag) String() string { return f.last }

func (f *repeatedFlag) Set(value string) error {
	f.last = value
	f.add(value)
	return nil
}

func (m *modelFlags) addTopFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().IntVar(&m.search.Top, "top", m.search.Top, usage)
}

func (m *modelFlags) check() error {
	switch {
	case m.search.Top < 1 || m.search.Top > maxBeam:
		return usagef("--top is %d; it must be 1 to %d", m.search.Top, maxBeam)
	case m.search.Beam < 0 || m.search.Beam > maxBeam:
		return usagef("--beam is %d; it must be 1 to %d", m.search.Beam, maxBeam)
	case m.search.PerSpan < 0:
		return usagef("--per-span cannot be negative")
	case m.merge && len(m.paths) < 2:
		return usagef("--merge needs two or more --model flags")
	}
	return nil
}

// onDevice checks the flags, and runs do with the device open.
func (m *modelFlags) onDevice(do func(*kernels.Device) error) error {
	if err := m.check(); err != nil {
		return err
	}
	device, err := m.device.open()
	if err != nil {
		return err
	}
	defer device.Close()
	return do(device)
}

// use runs do with the model on its device, or with the ensemble of --merge.
func (m *modelFlags) use(do func(*engine.Model) error) error {
	return m.onDevice(func(device *kernels.Device) error {
		paths := []string{m.path}
		if m.merge {
			paths = m.paths
		}
		models, closeAll, err := loadMerged([]*kernels.Device{device}, paths, m.search)
		if err != nil {
			return err
		}
		defer closeAll()
		return do(models[0])
	})
}

// loadMerged puts a model on each device. Given several paths, that is their ensemble.
func loadMerged(devices []*kernels.Device, paths []string, search engine.Search) (replicas []*engine.Model, closeAll func(), err error) {
	members := make([][]*engine.Model, len(devices))
	closeAll = func() {
		for _, model := range slices.Concat(members...) {
			model.Close()
		}
	}
	for i := 0; i < len(paths) && err == nil; i++ {
		var loaded []*engine.Model
		loaded, err = engine.LoadEach(devices, paths[i])
		for device, model := range loaded {
			members[device] = append(members[device], model)
		}
	}
	for _, models := range members {
		if len(models) > 1 {
			replicas = append(replicas, engine.Merge(models[0], models[1:]...))
		} else {
			replicas = append(replicas, models...)
		}
	}
	if err == nil {
		err = replicas[0].CanSearch(search)
	}
	if err != nil {
		closeAll()
		return nil, nil, err
	}
	return replicas, closeAll, nil
}
