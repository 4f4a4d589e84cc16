package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newRelayCommand) }

func newRelayCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "relay MODEL.onnx",
		Short: "Turn sources into an ONNX export's inputs, and its outputs into patches",
		Long: `Do all of a fix but the network, for a server that runs an ONNX export.

It talks JSON Lines on standard input and output. Send {"source", "line", "top"}.
While the answer is {"inputs", "wanted"}, run the export and send the wanted
{"outputs"}. The last answer is {"patches"} or {"error"}.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stream := &request.Stream{Reader: cmd.InOrStdin()}
			messages, out := json.NewDecoder(stream), cmd.OutOrStdout()
			model, err := engine.OpenExternal(args[0], func(inputs []engine.Input, wanted []string) ([]engine.Output, error) {
				var reply struct{ Outputs []engine.Output }
				err := printJSON(out, map[string]any{"inputs": inputs, "wanted": wanted})
				if err == nil {
					stream.NextMessage()
					err = messages.Decode(&reply)
				}
				return reply.Outputs, err
			})
			if err != nil {
				return err
			}
			defer model.Close()
			for {
				var (
					message json.RawMessage
					fix     request.Fix
					answer  any
				)
				stream.NextMessage()
				if err := messages.Decode(&message); errors.Is(err, io.EOF) {
					return nil
				} else if errors.Is(err, request.ErrTooLarge) {
					return err
				} else if err != nil {
					return fmt.Errorf("broken JSON on standard input: %w", err)
				}
				if err = request.Decode(message, &fix); err == nil {
					answer, err = fix.Answer(cmd.Context(), model, engine.Search{})
				}
				if err != nil {
					answer = map[string]string{"error": err.Error()}
				}
				if err := printJSON(out, answer); err != nil {
					return err
				}
			}
		},
	}
}
