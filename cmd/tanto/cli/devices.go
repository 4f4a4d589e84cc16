package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newDevicesCommand) }

// cpuPathVariable names an instruction set to use in place of the fastest.
const cpuPathVariable = "TANTO_CPU_PATH"

// deviceFlags are the flags of every command that runs kernels.
type deviceFlags struct{ kernels.Options }

func addDeviceFlags(cmd *cobra.Command) *deviceFlags {
	d := &deviceFlags{kernels.Options{Precision: "fp32"}}
	cmd.Flags().StringVar(&d.Device, "device", "auto", "auto, cpu or cuda")
	cmd.Flags().IntVar(&d.Threads, "threads", 0, "number of CPU threads (default all cores)")
	return d
}

func (d *deviceFlags) addPrecisionFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.Precision, "precision", d.Precision, "operands of dense products: fp32, bf16, or on a GPU tf32")
}

func (d *deviceFlags) open() (*kernels.Device, error) {
	switch {
	case !slices.Contains([]string{"auto", "cpu", "cuda"}, d.Device):
		return nil, usagef("--device is %q; it must be auto, cpu or cuda", d.Device)
	case d.Threads < 0:
		return nil, usagef("--threads cannot be negative")
	case !slices.Contains([]string{"fp32", "bf16", "tf32"}, d.Precision):
		return nil, usagef("--precision is %q; it must be fp32, bf16 or tf32", d.Precision)
	}
	d.Path = os.Getenv(cpuPathVariable)
	return kernels.Open(d.Options)
}

func describeDevice(device *kernels.Device) string {
	if count := device.Ranks().Count; count > 1 {
		return fmt.Sprintf("%s (%s) on each of %d ranks: %s", device.Kind, device.Name, count, device.Reason)
	}
	return fmt.Sprintf("%s (%s): %s", device.Kind, device.Name, device.Reason)
}

func newDevicesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "devices", Short: "Show which device Tanto picks, and why", Args: cobra.NoArgs}
	choice := addDeviceFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the choice as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		device, err := choice.open()
		if err != nil {
			return err
		}
		defer device.Close()
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), struct {
				Selected string   `json:"selected"`
				Name     string   `json:"name"`
				Reason   string   `json:"reason"`
				CPUPaths []string `json:"cpu_paths"`
			}{device.Kind, device.Name, device.Reason, kernels.CPUPaths()})
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Selected %s\nCPU paths: %s\n", describeDevice(device), strings.Join(kernels.CPUPaths(), ", "))
		return err
	}
	return cmd
}
