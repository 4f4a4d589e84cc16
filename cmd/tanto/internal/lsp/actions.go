package lsp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/patches"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/position"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

type document struct {
	language slicer.Language
	text     string
}

func languageOf(id, uri string) slicer.Language {
	if id == "typescriptreact" {
		return slicer.TSX
	} else if language, known := slicer.LanguageOf(uri); known {
		return language
	}
	language, _ := slicer.ParseLanguage(id) // JavaScript for any other
	return language
}

func (d document) position(offset int) protocol.Position {
	p := position.Of(d.text, offset)
	return protocol.Position{Line: protocol.UInteger(p.Line), Character: protocol.UInteger(p.Character)}
}

// quickFixes has none for a line that cannot be fixed, since editors ask wherever the cursor rests.
func (s *server) quickFixes(ctx context.Context, d document, asked protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	actions, kinds := []protocol.CodeAction{}, asked.Context.Only
	start, found := position.LineStart(d.text, int(asked.Range.Start.Line))
	if !found || len(kinds) > 0 && !slices.Contains(kinds, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	source, err := data.ParseSource(d.language, []byte(d.text))
	if err != nil {
		return actions, nil
	}
	if address, err := url.Parse(asked.TextDocument.URI); err == nil && address.Scheme == "file" {
		source.Exports = data.ReadExports(address.Path, d.language, []byte(d.text))
	}
	suggested, err := s.model.SuggestSource(ctx, source, 1+strings.Count(d.text[:start], "\n"), s.search)
	if errors.Is(err, engine.ErrInput) {
		return actions, nil
	}
	warning := ""
	if suggested.Warning != "" {
		warning = "; " + suggested.Warning
	}
	for _, patch := range suggested.Patches {
		edit := protocol.TextEdit{Range: protocol.Range{Start: d.position(patch.Start), End: d.position(patch.End)}, NewText: patch.Text}
		actions = append(actions, protocol.CodeAction{
			Title: title(d.text[patch.Start:patch.End], patch) + warning, Kind: new(protocol.CodeActionKindQuickFix),
			Edit: &protocol.WorkspaceEdit{Changes: map[protocol.DocumentUri][]protocol.TextEdit{asked.TextDocument.URI: {edit}}},
		})
	}
	return actions, err
}

func title(old string, patch engine.Patch) string {
	const longest = 40
	show := func(code string) string {
		runes := []rune(strings.Join(strings.Fields(code), " "))
		if len(runes) > longest {
			runes = append(runes[:longest], '…')
		}
		return "“" + string(runes) + "”"
	}
	action := "Change " + show(old) + " to " + show(patch.Text)
	if old == "" {
		action = "Insert " + show(patch.Text)
	} else if patch.Text == "" {
		action = "Remove " + show(old)
	} else if from, to, places := patches.Renaming(old, patch.Text); places > 1 {
		action = fmt.Sprintf("Change %s to %s in %d places", show(from), show(to), places)
	}
	return fmt.Sprintf("%s (Tanto, %.0f%%)", action, 100*patch.Score)
}
