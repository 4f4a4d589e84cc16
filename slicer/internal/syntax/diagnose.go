package syntax

import (
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/recovery"
)

// Diagnose is [recovery.Diagnose] for a span of the tree's source. It finds nothing in Java, or in Flow, which esbuild cannot read.
func (t *Tree) Diagnose(within recovery.Span) (recovery.Diagnosis, bool) {
	if t.Page == nil {
		if t.Dialect == dialect.Java || t.grammar != t.Dialect {
			return recovery.Diagnosis{}, false
		}
		return recovery.Diagnose(t.Dialect, t.Source, within)
	}
	for i, script := range t.Page.Scripts {
		if script.Stop < within.Start || within.Stop < script.Start {
			continue
		}
		if found, ok := t.blocks[i].Diagnose(recovery.Span{Start: within.Start - script.Start, Stop: within.Stop - script.Start}); ok {
			found.Offset += script.Start
			for e := range found.Edits {
				found.Edits[e].Start += script.Start
				found.Edits[e].Stop += script.Start
			}
			return found, true
		}
	}
	return recovery.Diagnosis{}, false
}
