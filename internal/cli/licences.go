package cli

import (
	"io"

	"github.com/spf13/cobra"

	"fermata/assets"
)

func (a *app) licencesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "licences",
		Aliases: []string{"licenses"},
		Short:   "Print the licence notices of the modules and fonts in this program",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := io.WriteString(a.Stdout, assets.Licences)
			return err
		},
	}
}
