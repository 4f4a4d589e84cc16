package heap

import "slices"

// link says that the slot from can hold the value at to.
type link struct {
	from, to Place
	kind     linkKind
}

type linkKind uint8

const (
	toValue    linkKind = iota // an assignment
	toResult                   // from a call to what its function makes
	toHome                     // from this to the object that holds its methods
	toBase                     // from this to the this of the base class
	toFallback                 // to a prototype or a spread source, which serves absent properties
	toPossible                 // to an argument or a subclass: too loose for all but finding methods
	toElement                  // from the parameter of an iterator's callback, likewise
)

func (h *Heap) link(from, to Place, kind linkKind) {
	if from != to {
		addToIndex(h.links, 0, from, link{from, to, kind})
		h.linkCount++
	}
}

func (h *Heap) linkAll(from, to []Place, kind linkKind) {
	for _, f := range from {
		for _, t := range to {
			h.link(f, t, kind)
		}
	}
}

// Purpose says which aliases of a place are wanted.
type Purpose uint8

const (
	// ReadSlot gives the slots that can supply a read of the place.
	ReadSlot Purpose = iota
	// ReadInside gives the places of the value and of all that it holds.
	ReadInside
	writeSlot
	findFunction
	findCallee // a findFunction for an expression that is being called
)

// Aliases of one place are cut at this many, which bounds the cost of each query.
const maxAliases = 48

type alias struct {
	Place
	inBase bool // the subclass's prototype chain already covers this one's methods
	stored bool // a function was reached through a property
}

// Aliases lists p and its other names, and reports whether that is all of them.
func (h *Heap) Aliases(p Place, purpose Purpose) (places []Place, complete bool) {
	var room [maxAliases]alias
	found := append(room[:0], alias{Place: p})
	complete = true
	add := func(next alias) {
		for i := range found {
			if found[i].Root == next.Root && found[i] == next { // the first test is the quick one
				return
			}
		}
		if complete = complete && len(found) < maxAliases; complete {
			found = append(found, next)
		}
	}
	for i := 0; i < len(found) && complete; i++ {
		at := found[i]
		for _, bound := range h.boundAtInstance(at.Place, purpose) {
			add(alias{Place: bound})
		}
		own := h.linksUnder(at.Place, purpose)
		for _, links := range [][]link{h.links[bucket{root: at.Root}], own} {
			for _, l := range links[:min(len(links), 4*maxAliases)] {
				if next, follows := h.follow(at, l, own, purpose); follows {
					add(next)
				}
				if !complete {
					break
				}
			}
			complete = complete && len(links) <= 4*maxAliases
		}
	}
	places = make([]Place, len(found))
	for i, at := range found {
		places[i] = at.Place
	}
	return places, complete
}

// linksUnder lists the links from properties of p's root that can bear on p.
func (h *Heap) linksUnder(p Place, purpose Purpose) []link {
	switch {
	case p.Len == 0 && purpose != ReadInside:
		return nil
	case p.Len == 0 || p.Path[0] == AnyName:
		return h.links[bucket{root: p.Root, head: everyName}]
	}
	return h.links[bucket{root: p.Root, head: p.Path[0]}]
}

func (h *Heap) follow(at alias, l link, siblings []link, purpose Purpose) (alias, bool) {
	shared := min(at.Len, l.from.Len)
	for i := range shared {
		if at.Path[i] != l.from.Path[i] && (at.Path[i] != AnyName || l.from.Path[i] == prototype) {
			return at, false
		}
	}
	rest, extra := at.Path[shared:at.Len], at.Len-l.from.Len
	var follows bool
	switch l.kind {
	case toHome:
		// An index is not taken to name a method, unless it is called.
		indexed := at.Path[0] == AnyName && purpose != findCallee && slices.Contains(l.to.names(), prototype)
		follows = extra > 0 && !at.inBase && !indexed
	case toFallback:
		follows = (extra > 1 || extra == 1 && purpose != writeSlot) && !defines(siblings, at.Place, l.from.Len+1)
	case toPossible:
		// A parameter that is called stands for each call's own argument, but one that was stored for any.
		follows = (extra > 0 && purpose >= findFunction || extra == 0 && purpose == findCallee && at.stored) && !at.inBase
	case toElement:
		follows = extra >= 0 && purpose >= findFunction
	default:
		follows = extra > 0 || purpose == ReadInside || extra == 0 && purpose >= findFunction
	}
	if !follows || int(l.to.Len)+len(rest) > maxPath {
		return at, false
	}
	next := l.to.with(rest...)
	switch {
	case at.Instance == 0 && l.kind == toResult:
		next.Instance = at.Root
	case at.ViaThis() || at.Instance == 0 && h.IsThis(at.Place):
		next.Instance = viaThis
	case at.Instance > 0 && (h.IsThis(next) || slices.Contains(next.names(), prototype) || h.madeBy(next, at.Instance)):
		next.Instance = at.Instance
	}
	return alias{next, l.kind == toBase, purpose == findCallee && (at.stored || l.from.Len > 0)}, true
}

// defines reports whether the first length properties of p name a member of its own.
func defines(links []link, p Place, length int32) bool {
	return p.Path[length-1] != AnyName && slices.ContainsFunc(links, func(l link) bool {
		return slices.Equal(l.from.names(), p.Path[:length])
	})
}

// boundAtInstance restates a parameter or this in terms of the call that made p's instance.
func (h *Heap) boundAtInstance(p Place, purpose Purpose) (bound []Place) {
	if p.Instance <= 0 || p.Len == 0 && purpose != ReadInside && purpose < findFunction {
		return nil
	}
	call := p.Instance
	p.Instance = 0
	sites := h.sitesAt[int(call)]
	if base := h.siteIn(int(call), h.Owner(p)); base != nil && base.Node != int(call) && h.IsParameter(p) {
		sites = []*Site{base}
	}
	for _, site := range sites {
		if places, passed := h.Passed(p, site); passed && site.Kind == Direct {
			for _, given := range places {
				if site.Node != int(call) && h.madeBy(given, call) {
					given.Instance = call
				}
				bound = append(bound, given)
			}
		}
	}
	return bound
}
