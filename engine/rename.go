package engine

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// renameUses extends a patch that only corrects the name of a missing import, so that the variable's uses follow.
// A model sees a few lines, and alone its patch would leave them undefined. Any other patch is returned as it is.
func (r ranking) renameUses(patch data.Patch, patched *slicer.Tree) data.Patch {
	tree, missing := r.source.Tree, r.source.MissingImports(r.line)
	at := slices.IndexFunc(missing, func(leaf int) bool {
		return tree.Nodes[leaf].Start <= patch.Start && patch.End <= tree.Nodes[leaf].Stop
	})
	if at < 0 || len(patched.Nodes) != len(tree.Nodes) {
		return patch
	}
	imported := missing[at]
	name, uses := patched.Nodes[imported].Value, tree.Uses(imported)
	// In { name } and export { name }, it is also a key that other code may read.
	isKey := func(use int) bool {
		node := tree.Nodes[use]
		return node.Kind == "shorthand_property_identifier" || tree.Nodes[node.Parent].Kind == "export_specifier"
	}
	captured := func(use int) bool {
		return slices.ContainsFunc(tree.Visible(use), func(declaration int) bool { return tree.Nodes[declaration].Value == name })
	}
	if tree.Declaration(imported) != imported || len(uses) == 0 || slices.ContainsFunc(uses, isKey) || slices.ContainsFunc(uses, captured) {
		return patch
	}
	leaves := slices.Sorted(slices.Values(append([]int{imported}, uses...)))
	renamed := data.Patch{Start: tree.Nodes[leaves[0]].Start, End: tree.Nodes[leaves[0]].Start}
	for _, leaf := range leaves {
		renamed.Text += string(tree.Source[renamed.End:tree.Nodes[leaf].Start]) + name
		renamed.End = tree.Nodes[leaf].Stop
	}
	return renamed
}
