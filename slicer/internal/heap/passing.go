package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Argument is the argument that a site gives to the parameter at p's root, or None.
func (h *Heap) Argument(p Place, site *Site) int {
	position, isParameter := h.parameters[p.Root]
	if !isParameter || h.argumentLists[p.Root] || h.Owner(p) != site.Function || site.Opaque || position >= len(site.Arguments) {
		return syntax.None
	}
	return site.Arguments[position]
}

// Passed restates a place of the site's function in the caller's terms, and
// reports whether its root is one that the site passes: a parameter or this.
func (h *Heap) Passed(p Place, site *Site) (places []Place, passed bool) {
	names := p.names()
	switch {
	case h.IsReceiver(p, site.Function):
		return extend(site.receiver, names...), true
	case !h.IsParameter(p) || h.Owner(p) != site.Function:
		if p.Instance == 0 && site.instance > 0 && !h.IsThis(p) && h.madeBy(p, site.instance) {
			p.Instance = site.instance
		}
		return []Place{p}, false
	case h.argumentLists[p.Root]:
		if p.Len < 2 {
			return nil, true // the list is the function's own
		}
		return extend(h.anyArgument(site, h.parameters[p.Root]), names[1:]...), true
	case site.Opaque:
		return extend(h.anyArgument(site, 0), names...), true
	}
	return extend(h.Places(h.Argument(p, site)), names...), true
}

// anyArgument lists the places of all that a site can pass from a position on.
func (h *Heap) anyArgument(site *Site, position int) (places []Place) {
	if site.Kind != Direct || site.elements != nil {
		return site.elements
	}
	if site.Opaque {
		position = 0
	}
	for _, argument := range site.Arguments[min(position, len(site.Arguments)):min(position+maxPlaces, len(site.Arguments))] {
		places = append(places, h.spreadPlaces(argument)...)
	}
	return places
}

// spreadPlaces is Places, but for a spread element gives the places of its elements.
func (h *Heap) spreadPlaces(n int) []Place {
	if h.Kind(n) == syntax.Spread {
		return extend(h.Places(h.First(n)), AnyName)
	}
	return h.Places(n)
}

// Supplied restates a parameter that a closure has carried out to node n in
// terms of the arguments that it was made with.
func (h *Heap) Supplied(p Place, n int) (places []Place) {
	owner := h.Owner(p)
	if !h.IsParameter(p) || p.ViaThis() || h.Contains(owner, n) {
		return nil
	}
	sites := h.sitesOf[owner]
	if p.Instance > 0 && slices.ContainsFunc(h.sitesAt[int(p.Instance)], func(s *Site) bool { return s.Function == owner }) {
		sites = h.sitesAt[int(p.Instance)]
	}
	p.Instance = 0
	for _, site := range sites[:min(len(sites), maxPlaces)] {
		if given, passed := h.Passed(p, site); passed {
			places = append(places, given...)
		}
	}
	return places
}
