package heap

import (
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Write is a change of a place: by a node itself, or by the function that it runs.
type Write struct {
	Place  Place
	Node   int
	Index  int     // in AllWrites
	Site   *Site   // for a change by a function
	Effect *Effect // likewise
	// Unordered and Untracked say that the write is in the lists Anywhere and Untracked.
	Unordered, Untracked bool

	guessed bool // from how unknown code is called
}

// Effect gathers the writes by which one function changes one place that its callers can see.
type Effect struct {
	effectKey
	Writes []*Write
}

type effectKey struct {
	function int
	place    Place
}

// Beside those of each function, two further lists of writes can be asked for.
const (
	// Anywhere holds the writes of all functions.
	Anywhere = -1
	// Untracked holds the writes that were not restated at their function's
	// calls, and so must be taken to reach every read.
	Untracked = -2
)

// A function's effects past this many are untracked, which keeps the work linear in the number of calls.
const maxEffects = 32

// Varies reports whether anything in the file can give a value to the root of p or a place under it.
func (h *Heap) Varies(p Place) bool { return h.written[p.Root] || h.IsThis(p) || h.IsParameter(p) }

// heads lists the buckets that can hold a write that overlaps p.
func heads(p Place, inside bool) []Name {
	switch {
	case p.Len == 0 && !inside:
		return []Name{NoName}
	case p.Len == 0 || p.Path[0] == AnyName:
		return []Name{everyName}
	}
	return []Name{p.Path[0], AnyName}
}

// HasWrites is a quick test that Writes can find any.
func (h *Heap) HasWrites(function int, p Place, inside bool) bool {
	if !h.written[p.Root] {
		return false
	}
	for _, head := range heads(p, inside) {
		if h.writes[bucket{int32(function), p.Root, head}] != nil {
			return true
		}
	}
	return false
}

// Writes lists a function's writes that overlap p, and counts those that it looked at.
func (h *Heap) Writes(function int, p Place, inside bool) (found []*Write, searched int) {
	for _, head := range heads(p, inside) {
		for _, w := range h.writes[bucket{int32(function), p.Root, head}] {
			if searched++; p.Overlaps(w.Place, inside) {
				found = append(found, w)
			}
		}
	}
	return found, searched
}

func (h *Heap) recordWrites(stores []store) {
	h.written = make([]bool, len(h.Nodes)+len(h.thisMembers))
	for n := range h.Nodes {
		h.recordOverwrites(n)
	}
	h.findRebindings(stores)
	for _, s := range stores {
		h.writeAliases(Write{Place: s.place, Node: s.node})
	}
	for n := range h.Nodes {
		if h.Kind(n) == syntax.Call && !h.AssignsLiterals(n) {
			for _, inv := range h.unknownInvocations(n) {
				h.recordUnknownWrites(inv)
			}
		}
	}
	for len(h.pendingEffects) > 0 {
		effect := h.pendingEffects[0]
		h.pendingEffects = h.pendingEffects[1:]
		for _, site := range h.sitesOf[effect.function] {
			h.restate(effect, site)
		}
	}
}

func (h *Heap) recordUnknownWrites(inv invocation) {
	objects, certain := h.mutatedBy(inv)
	for _, slot := range extend(objects, h.changedBy(inv)) {
		// A function that bind made can carry its receiver out of the call that was given it.
		for _, p := range append(h.Supplied(slot, inv.call), slot) {
			h.writeAliases(Write{Place: p, Node: inv.call, guessed: !certain})
		}
	}
}

func (h *Heap) restate(effect *Effect, site *Site) {
	places, passed := h.Passed(effect.place, site)
	for _, p := range places {
		w := Write{Place: p, Node: site.Node, Site: site, Effect: effect}
		if passed {
			h.writeAliases(w)
			continue
		}
		h.write(w, false)
		if p.Len > 0 {
			for _, w.Place = range h.Supplied(p, site.Node) {
				h.writeAliases(w)
			}
		}
		if site.Kind == Deferred || h.HasKeyword(site.Function, "*") {
			h.deferred[p.Root] = true
		}
	}
}

func (h *Heap) writeAliases(w Write) {
	places, narrowed := h.Narrowed(w.Place, w.Node)
	if narrowed && w.Place.Len > 0 {
		h.write(w, true)
	} else {
		places = []Place{w.Place}
	}
	for _, p := range places {
		aliases, _ := h.Aliases(p, writeSlot)
		for _, w.Place = range aliases {
			h.write(w, true)
		}
	}
}

// write files w under its function, and passes it on to that function's callers.
// A write is original unless it merely repeats one that the callee makes.
func (h *Heap) write(w Write, original bool) {
	function := h.Function(w.Node)
	w.Index = len(h.AllWrites)
	addToIndex(h.writes, function, w.Place, &w)
	h.written[w.Place.Root], h.AllWrites = true, append(h.AllWrites, &w)
	// A guess counts along known calls and where the object is set up, but is too
	// weak to tie together all the functions that use the object.
	if original && (!w.guessed || h.Owner(w.Place) == function && !h.IsThis(w.Place)) {
		w.Unordered = true
		addToIndex(h.writes, Anywhere, w.Place, &w)
	}
	rebindsParameter := w.Place.Len == 0 && h.Owner(w.Place) == function
	if len(h.sitesOf[function]) == 0 || rebindsParameter || !h.Crosses(w.Place, function) {
		return
	}
	key := effectKey{function, w.Place}
	effect := h.effects[key]
	if effect == nil {
		if h.effectsOf[function] == maxEffects {
			w.Untracked = true
			addToIndex(h.writes, Untracked, w.Place, &w)
			return
		}
		effect = &Effect{effectKey: key}
		h.effects[key] = effect
		h.effectsOf[function]++
		h.pendingEffects = append(h.pendingEffects, effect)
	}
	effect.Writes = append(effect.Writes, &w)
}

// WrittenLater reports whether a stored callback or a generator writes under the root of p.
func (h *Heap) WrittenLater(p Place) bool { return h.deferred[p.Root] }
