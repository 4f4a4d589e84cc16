package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine/model"
)

// flagValues lists what shells offer for a flag: of one command, or of any. Other flags get file names.
var flagValues = map[string]string{
	"device":           "auto cpu cuda",
	"language":         "javascript typescript tsx vue svelte html java",
	"precision":        "fp32 bf16 tf32",
	"optimizer":        "adam adamw muon",
	"schedule":         "constant linear cosine wsd",
	"preset":           strings.Join(presetNames(), " "),
	"context":          "dual dual-union single file function class line",
	"eval split":       "train valid test",
	"fix format":       "text diff json sarif",
	"export format":    "safetensors onnx",
	"export precision": "fp32 bf16",
}

func addCompletions(command *cobra.Command) {
	// These take a model's name, where the others take its path.
	if command.Name() == "train" || command.Name() == "search" || command.Name() == "bench" {
		_ = command.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(model.Names(), cobra.ShellCompDirectiveNoFileComp))
	}
	for key, values := range flagValues {
		flag := strings.TrimPrefix(key, command.Name()+" ")
		if own := flagValues[command.Name()+" "+flag]; own == "" || own == values {
			// This fails where the command has no such flag.
			_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Fields(values), cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
