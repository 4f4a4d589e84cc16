package features

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
)

type stage uint8

const (
	verdictStage stage = iota
	moveStage
	valueStage
	startStage
	endStage
	pieceStage
	done
)

// optionKinds tells the options of different stages apart.
const (
	copyOption = iota
	spellOption
	startOption
	endOption
	wordOption
	finishOption
	casingPiece
	bytePiece
	wordPiece
	optionKinds
)

// nodeEdit is an edit of which some choices are made.
type nodeEdit struct {
	edit   data.Edit
	stage  stage
	origin origin
	speller
}

// startNodeEdit returns a fix with no choice made, and the decoder's input for its first choice.
func startNodeEdit() (nodeEdit, []ID) { return nodeEdit{}, []ID{nextStage.is(int(verdictStage))} }

// Candidates lists those of an edit's next choice.
func (c *nodeContext) Candidates(p nodeEdit) *Candidates {
	out := &Candidates{}
	c.listCandidates(out, p)
	return out
}

// listCandidates overwrites out.
func (c *nodeContext) listCandidates(out *Candidates, p nodeEdit) {
	out.reset()
	switch p.stage {
	case verdictStage:
		out.Options.end(verdictGiven.is(Sound))
		out.Options.end(verdictGiven.is(Broken))
	case moveStage:
		for _, move := range c.moves {
			c.describeMove(&out.Options, move)
		}
	case valueStage:
		c.listValues(out, p.edit)
	case startStage:
		c.file.listStarts(out, &p.speller)
	case endStage:
		c.file.listEnds(out, &p.speller)
	case pieceStage:
		c.file.listPieces(out, &p.speller, c.nearbyWords())
	}
}

func (c *nodeContext) describeMove(to *Bags, move data.Edit) {
	f, v := c.file, c.file.vocabulary
	to.add(moveMade.is(int(move.Op)), c.pointTo(move.Node))
	if move.Type != "" {
		to.add(v.typeFeature(writtenType, v.typeNumbers[move.Type]))
	}
	if move.Op == data.RepType {
		to.add(kindUses.about(f.countKind(move.Type)))
	}
	if move.Op == data.AddNode {
		next, position := move.Node+1, 0
		if move.Sibling >= 0 {
			next, position = f.tree.Nodes[move.Sibling].End, 1
			to.add(c.pointTo(move.Sibling))
		}
		if next < f.tree.Nodes[move.Node].End {
			position += 2
		}
		to.add(gapAt.is(position))
	}
	to.end()
}

// Ends reports whether a choice would complete an edit.
func (c *nodeContext) Ends(p nodeEdit, from *Candidates, class int) bool {
	option := class - c.file.pieces
	switch p.stage {
	case verdictStage:
		return option == Sound
	case moveStage:
		return !takesValue(c.moves[option])
	case valueStage:
		return from.texts[option] != ""
	}
	return p.stage == pieceStage && option == 0
}

func takesValue(move data.Edit) bool { return move.Op == data.AddNode || move.Op == data.RepVal }

// Accepts reports whether a finished edit has a value that fits, if it needs one.
func (c *nodeContext) Accepts(e data.Edit) bool { return !takesValue(e) || c.file.accepts(e) }

// Choose makes a choice, and returns the decoder's input for the next one.
func (c *nodeContext) Choose(p nodeEdit, from *Candidates, class int) (nodeEdit, []ID) {
	option := class - c.file.pieces
	var input []ID
	if option >= 0 {
		input = append(make([]ID, 0, 2*usualBagSize), from.Options.At(option)...)
	}
	chosen, ends := p.stage, c.Ends(p, from, class)
	p.stage = min(chosen+1, pieceStage)
	switch chosen {
	case verdictStage:
		input = []ID{originOfEdit.is(int(p.origin))}
	case moveStage:
		p.edit = c.moves[option]
	case valueStage:
		p.edit.Value, p.old = from.texts[option], split(c.file.oldValue(p.edit).text)
	case startStage:
		p.start = option
	case endStage:
		p.end, p.cursor = p.start+option, p.start
	case pieceStage:
		if ends {
			p.edit.Value = p.value()
		} else {
			input = c.file.choosePiece(&p.speller, from, class, input)
		}
	}
	if ends {
		p.stage = done
		return p, nil
	}
	if p.stage > valueStage {
		input = append(input, c.pointTo(p.edit.Node))
	}
	if p.stage == pieceStage {
		input = append(input, p.progress()...)
	}
	return p, append(input, nextStage.is(int(p.stage)))
}

// label makes the choices that lead to an edit, as far as they reach. The op None stands for a sound line.
func (c *nodeContext) label(truth data.Edit, origin origin) *Example {
	e, candidates := &Example{Graph: c.Graph}, &c.file.listed
	if truth.Op != data.None {
		e.Options.grow(usualOptions)
	}
	p, input := startNodeEdit()
	p.origin = origin
	for p.stage != done {
		c.listCandidates(candidates, p)
		class := c.labelChoice(p, candidates, truth)
		if class < 0 {
			break
		}
		e.addChoice(input, candidates, class)
		p, input = c.Choose(p, candidates, class)
	}
	// The rest of a value that is too long to spell is noise.
	if kept := int(pieceStage) + 1; p.stage != done && len(e.labels) >= kept {
		e.labels, e.optionEnds = e.labels[:kept], e.optionEnds[:kept]
		e.Inputs.truncate(kept)
		e.Options.truncate(int(e.optionEnds[kept-1]))
	}
	if origin == anyChange {
		e.labels[0] = -1 // such a change says nothing of whether the line was broken
	}
	return e
}

// labelChoice returns the class that leads towards the true edit, or -1 if none does.
func (c *nodeContext) labelChoice(p nodeEdit, from *Candidates, truth data.Edit) int {
	option := -1
	switch p.stage {
	case verdictStage:
		option = Broken
		if truth.Op == data.None {
			option = Sound
		}
	case moveStage:
		truth.Value = ""
		option = slices.Index(c.moves, truth)
	case valueStage:
		option = slices.Index(from.texts, truth.Value)
		if option < 0 {
			option = slices.Index(from.texts, "")
		}
	case startStage:
		option, _ = commonEnds(p.old, split(truth.Value))
	case endStage:
		_, suffix := commonEnds(p.old, split(truth.Value))
		option = len(p.old) - suffix - p.start
	case pieceStage:
		return c.file.labelPiece(&p.speller, from, truth.Value)
	}
	if option < 0 || option >= from.Options.Len() {
		return -1
	}
	return c.file.pieces + option
}

// nodeState is a nodeEdit as a [PartialEdit].
type nodeState struct {
	context *nodeContext
	edit    nodeEdit
	input   []ID
}

func (f *nodeFile) Context(line int) (*Context, error) {
	c, err := f.context(line)
	if err != nil {
		return nil, err
	}
	edit, input := startNodeEdit()
	return &Context{c.Graph, &nodeState{c, edit, input}}, nil
}

func (s *nodeState) Input() []ID             { return s.input }
func (s *nodeState) Candidates() *Candidates { return s.context.Candidates(s.edit) }

func (s *nodeState) Ends(from *Candidates, class int) bool {
	return s.context.Ends(s.edit, from, class)
}

func (s *nodeState) Choose(from *Candidates, class int) PartialEdit {
	edit, input := s.context.Choose(s.edit, from, class)
	return &nodeState{s.context, edit, input}
}

func (s *nodeState) Result() (Result, bool) {
	return Result{Edit: s.edit.edit}, s.context.Accepts(s.edit.edit)
}
