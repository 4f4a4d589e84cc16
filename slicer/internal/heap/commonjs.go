package heap

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// commonJS holds the two names that CommonJS starts off as one object.
type commonJS struct{ exports, moduleExports []Place }

func (h *Heap) noteExports(leaf int) {
	switch parent := h.Parent(leaf); h.GlobalName(leaf) {
	case "module":
		if h.Kind(parent) == syntax.Member && h.keyText(h.Last(parent)) == "exports" {
			h.moduleExports = h.Places(parent)
		}
	case "exports":
		h.exports = h.Places(leaf)
	}
}

// CommonExports lists the places of a CommonJS export, or for the empty name those of all exports.
func (h *Heap) CommonExports(name string) []Place {
	holders := append(append([]Place{}, h.exports...), h.moduleExports...)
	if name == "" {
		return holders
	}
	property, known := h.names[name]
	if !known {
		property = unusedName
	}
	return extend(holders, property)
}

// unusedName stands for a property that the file never spells.
const unusedName Name = -2
