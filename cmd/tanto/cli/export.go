package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newExportCommand) }

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export MODEL -o FILE",
		Short: "Write a model as one self-contained file",
		Example: `  tanto export runs/first -o first.safetensors --precision bf16
  tanto export builtin --format onnx -o tanto.onnx`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "", "the `file` to write")
	format := flags.String("format", "", "safetensors or onnx (default onnx for a .onnx file, else safetensors)")
	precision := flags.String("precision", "fp32", "fp32, or bf16 for half the size")
	temperature := flags.Float64("temperature", 1, "tanto: above 1, lowers scores that are higher than their precision")
	overwrite := flags.Bool("overwrite", false, "replace an earlier export")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asONNX := *format == "onnx" || *format == "" && filepath.Ext(*output) == ".onnx"
		switch {
		case *output == "":
			return usagef("give a file to write with -o")
		case *format != "" && *format != "safetensors" && *format != "onnx":
			return usagef("--format is %s; it must be safetensors or onnx", *format)
		case asONNX && *precision == "bf16":
			return usagef("an ONNX export is in fp32")
		case *precision != "fp32" && *precision != "bf16":
			return usagef("--precision is %s; it must be fp32 or bf16", *precision)
		case !(*temperature >= 0.1 && *temperature <= 10):
			return usagef("--temperature is %g; it must be 0.1 to 10", *temperature)
		}
		if err := checkOutput("-o", *output, exportFile, modelFiles(args[0])...); err != nil {
			return err
		}
		if _, err := os.Stat(*output); err == nil && !*overwrite && !outfile.IsStream(*output) {
			return fmt.Errorf("%s exists; replace it with --overwrite", *output)
		}
		options := engine.ExportOptions{ONNX: asONNX, BF16: *precision == "bf16", Temperature: *temperature}
		return outfile.Produce(*output, func(path string) error { return engine.Export(args[0], path, options) })
	}
	return cmd
}
