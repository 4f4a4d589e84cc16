package cli

import (
	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/slicer"
)

// languageFlag is --language, which overrides what the names of files tell.
type languageFlag struct {
	language slicer.Language
	given    bool
}

func (f *languageFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "language", "javascript, typescript, tsx, vue, svelte, html or java (default: by the file's extension, else javascript)")
}

func (f *languageFlag) Set(name string) (err error) {
	f.language, err = slicer.ParseLanguage(name)
	f.given = true
	return err
}

func (f *languageFlag) String() string { return "" }

func (f *languageFlag) Type() string { return "name" }

// of is the flag's language, or else that of the first path with a known extension.
func (f *languageFlag) of(paths ...string) slicer.Language {
	for _, path := range paths {
		if language, known := slicer.LanguageOf(path); known && !f.given {
			return language
		}
	}
	return f.language
}
