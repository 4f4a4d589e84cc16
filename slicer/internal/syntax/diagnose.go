package syntax

import (
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/mend"
)

// Diagnose is [mend.Diagnose] for a span of the tree's source. It finds nothing in Java, or in Flow, which esbuild cannot read.
func (t *Tree) Diagnose(within mend.Span) (mend.Diagnosis, bool) {
	if t.Page == nil {
		if t.Dialect == dialect.Java || t.grammar != t.Dialect {
			return mend.Diagnosis{}, false
		}
		return mend.Diagnose(t.Dialect, t.Source, within)
	}
	for i, script := range t.Page.Scripts {
		if script.Stop < within.Start || within.Stop < script.Start {
			continue
		}
		if found, ok := t.blocks[i].Diagnose(mend.Span{Start: within.Start - script.Start, Stop: within.Stop - script.Start}); ok {
			found.Offset += script.Start
			for e := range found.Edits {
				found.Edits[e].Start += script.Start
				found.Edits[e].Stop += script.Start
			}
			return found, true
		}
	}
	return mend.Diagnosis{}, false
}
