package features

import (
	"errors"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Material is a source to learn from, with its fix if it has one.
type Material struct {
	ID       string
	Project  string // its repository, where that is known
	Language slicer.Language
	Text     string
	Fix      data.Patch // the zero Patch for none
	Line     int        // of the fix, or 0 where it is not known
	Origin   Origin
	// Learnable is set where the fix may be one edit.
	Learnable bool
}

// RemovesLines reports whether the fix makes the source shorter by a line or more.
func (m Material) RemovesLines() bool {
	return strings.Count(m.Text[m.Fix.Start:m.Fix.End], "\n") > strings.Count(m.Fix.Text, "\n")
}

// ErrJava refuses a language that has no scenes.
var ErrJava = errors.New("the tanto model is for JavaScript and TypeScript; for Java, train seq2seq, edits or a context model")

// MaterialOf keeps only the bytes in which a pair's sources differ. A pair without a fixed source has no fix.
func MaterialOf(pair data.Pair) (Material, error) {
	language, err := pair.SourceLanguage()
	if language == slicer.Java {
		return Material{}, ErrJava
	}
	m := Material{ID: pair.ID, Project: pair.Repo, Language: language, Text: pair.Buggy, Line: pair.Line}
	if pair.Filter != "" && pair.Filter != "paper" {
		m.Origin = AnyChange
	}
	if pair.Fixed != "" && pair.Fixed != pair.Buggy {
		prefix, suffix := shared([]byte(pair.Buggy), []byte(pair.Fixed))
		m.Fix = data.Patch{Start: prefix, End: len(pair.Buggy) - suffix, Text: strings.Clone(pair.Fixed[prefix : len(pair.Fixed)-suffix])}
		m.Learnable = pair.Op != data.None.String()
	}
	return m, err
}

// Example is a scene with the choices that lead to its true edit.
type Example struct {
	Layout
	// Inputs has the decoder's input for each choice, and Targets its true class, or -1 where it teaches nothing.
	Inputs  Slots
	Targets []int32
	// The options of choice i end at OptionEnds[i].
	Options    Slots
	OptionEnds []int32
}

// Bytes is about the memory that an example takes.
func (e *Example) Bytes() int {
	return 48*len(e.rows) + 2*(len(e.Rows.ids)+len(e.Inputs.ids)+len(e.Options.ids)) + 4*e.Options.Len() + 400
}

func (e *Example) keep(choices int) {
	e.Targets, e.OptionEnds = e.Targets[:choices], e.OptionEnds[:choices]
	e.Inputs.keep(choices)
	e.Options.keep(int(e.OptionEnds[choices-1]))
}

// Teach walks the choices towards an edit, as far as they reach. The op None stands for a sound line.
func (s *Scene) Teach(truth data.Edit, origin Origin) *Example {
	e := &Example{Layout: s.Layout}
	d, input := Start(origin)
	for !d.Done() {
		q := s.Ask(d)
		class := s.answer(d, q, truth)
		if class < 0 {
			break
		}
		e.Inputs.end(input...)
		for i := range q.Options.Len() {
			e.Options.end(q.Options.At(i)...)
		}
		e.Targets, e.OptionEnds = append(e.Targets, int32(class)), append(e.OptionEnds, int32(e.Options.Len()))
		d, input = s.Follow(d, q, class)
	}
	if !d.Done() && len(e.Targets) > int(pieceStage) {
		e.keep(int(pieceStage) + 1) // the rest of a value that is too long to spell is noise
	}
	if origin == AnyChange {
		e.Targets[0] = -1 // it says nothing of whether the line was broken
	}
	// Examples are kept for later epochs, so they give back what append took in advance.
	e.Rows.ids, e.Options.ids, e.rows = slices.Clone(e.Rows.ids), slices.Clone(e.Options.ids), slices.Clone(e.rows)
	return e
}

// Lesson returns the example of a material's fix, or nil if that is not one edit. Material that
// the vocabulary was learned from must be marked as seen.
func (m Material) Lesson(vocabulary *Vocabulary, settings Settings, seen bool) *Example {
	buggy, err := data.ParseSource(m.Language, []byte(m.Text))
	if err != nil {
		return nil
	}
	fixed, err := buggy.Reparse(m.Fix.Apply(buggy.Tree.Source))
	if err != nil {
		return nil
	}
	truth, line := buggy.EditTo(fixed, m.Line)
	if truth.Op == data.None {
		return nil
	}
	f := NewFile(buggy, vocabulary, settings)
	if seen {
		f.own = m.changes()
	}
	return f.teach(truth, line, m.Origin)
}

func (f *File) teach(truth data.Edit, line int, origin Origin) *Example {
	s, err := f.Scene(line)
	if err != nil {
		return nil
	}
	return s.Teach(truth, origin)
}
