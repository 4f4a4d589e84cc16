package features

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// Origin says what kind of change an edit is. The model is told, so that it can learn from all of them.
type Origin uint8

const (
	// RealFix is a fix by a person.
	RealFix Origin = iota
	// AnyChange was mined by a wider filter, and need not repair anything.
	AnyChange
	// Mutant undoes an injected bug.
	Mutant
	origins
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

// The options of the first choice.
const (
	Sound = iota
	Broken
)

// optionSorts tells the options of different stages apart.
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
	optionSorts
)

// Draft is an edit of which some choices are made.
type Draft struct {
	// Edit is whole once the draft is done. Its op is None if the line is sound.
	Edit   data.Edit
	stage  stage
	origin Origin
	speller
}

// Done reports whether every choice is made.
func (d Draft) Done() bool { return d.stage == done }

// Question is one choice. Its classes are the vocabulary's pieces, and then its options.
type Question struct {
	Options Slots
	// Open says whether the pieces may be chosen.
	Open bool
	// texts holds what each option writes, where it writes anything.
	texts []string
}

// Start returns an empty draft, and the decoder's input for its first choice.
func Start(origin Origin) (Draft, []ID) {
	return Draft{origin: origin}, []ID{stageAsked.is(int(verdictStage))}
}

// Ask lists the options of a draft's next choice.
func (s *Scene) Ask(d Draft) *Question {
	q := &Question{}
	switch d.stage {
	case verdictStage:
		q.Options.end(verdictGiven.is(Sound))
		q.Options.end(verdictGiven.is(Broken))
	case moveStage:
		for _, move := range s.moves {
			s.describeMove(&q.Options, move)
		}
	case valueStage:
		s.askValue(q, d.Edit)
	case startStage:
		s.askStart(q, d)
	case endStage:
		s.askEnd(q, d)
	case pieceStage:
		s.askPiece(q, d)
	}
	return q
}

func (s *Scene) describeMove(to *Slots, move data.Edit) {
	f, v := s.file, s.file.vocabulary
	to.add(moveMade.is(int(move.Op)), Row.at(s.rowOf[move.Node]))
	if move.Type != "" {
		to.add(v.typeFeature(writtenType, v.typeNumbers[move.Type]))
	}
	if move.Op == data.RepType {
		to.add(kindUses.about(f.countKind(move.Type)))
	}
	if move.Op == data.AddNode {
		next, position := move.Node+1, 0
		if move.Sibling >= 0 {
			next, position = f.Tree.Nodes[move.Sibling].End, 1
			to.add(Row.at(s.rowOf[move.Sibling]))
		}
		if next < f.Tree.Nodes[move.Node].End {
			position += 2
		}
		to.add(gapAt.is(position))
	}
	to.end()
}

// Ends reports whether a choice would complete a draft.
func (s *Scene) Ends(d Draft, q *Question, class int) bool {
	option := class - s.file.vocabulary.Pieces()
	switch d.stage {
	case verdictStage:
		return option == Sound
	case moveStage:
		return !takesValue(s.moves[option])
	case valueStage:
		return q.texts[option] != ""
	}
	return d.stage == pieceStage && option == 0
}

func takesValue(move data.Edit) bool { return move.Op == data.AddNode || move.Op == data.RepVal }

// Accepts reports whether a finished edit has a value that fits, if it needs one.
func (s *Scene) Accepts(e data.Edit) bool { return !takesValue(e) || s.file.Accepts(e) }

// Follow makes a choice, and returns the decoder's input for the next one.
func (s *Scene) Follow(d Draft, q *Question, class int) (Draft, []ID) {
	option := class - s.file.vocabulary.Pieces()
	var input []ID
	if option >= 0 {
		input = slices.Clone(q.Options.At(option))
	}
	asked, ends := d.stage, s.Ends(d, q, class)
	switch d.stage = min(asked+1, pieceStage); asked {
	case verdictStage:
		input = []ID{originOfEdit.is(int(d.origin))}
	case moveStage:
		d.Edit = s.moves[option]
	case valueStage:
		d.Edit.Value, d.old = q.texts[option], split(s.oldValue(d.Edit))
	case startStage:
		d.start = option
	case endStage:
		d.end, d.cursor = d.start+option, d.start
	case pieceStage:
		input = s.followPiece(&d, q, class, input)
	}
	if ends {
		d.stage = done
		return d, nil
	}
	if d.stage > valueStage {
		input = append(input, Row.at(s.rowOf[d.Edit.Node]))
	}
	if d.stage == pieceStage {
		input = append(input, d.progress()...)
	}
	return d, append(input, stageAsked.is(int(d.stage)))
}

func (s *Scene) oldValue(move data.Edit) string {
	if move.Op == data.AddNode {
		return ""
	}
	return s.file.Value(move.Node)
}

// answer returns the class that leads a draft to the truth, or -1 if none does.
func (s *Scene) answer(d Draft, q *Question, truth data.Edit) int {
	option := -1
	switch d.stage {
	case verdictStage:
		if option = Broken; truth.Op == data.None {
			option = Sound
		}
	case moveStage:
		truth.Value = ""
		option = slices.Index(s.moves, truth)
	case valueStage:
		if option = slices.Index(q.texts, truth.Value); option < 0 {
			option = slices.Index(q.texts, "")
		}
	case startStage:
		option, _ = shared(d.old, split(truth.Value))
	case endStage:
		_, suffix := shared(d.old, split(truth.Value))
		option = len(d.old) - suffix - d.start
	case pieceStage:
		return s.answerPiece(d, q, truth.Value)
	}
	if option < 0 || option >= q.Options.Len() {
		return -1
	}
	return s.file.vocabulary.Pieces() + option
}
