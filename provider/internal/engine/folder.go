package engine

import (
	"cmp"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
)

func (o Options) folderSettings() formats.Settings {
	given := formats.Settings{
		HistoryTable: cmp.Or(o.Settings.HistoryTable, o.Tool.HistoryTable), Placeholders: o.Settings.Placeholders,
		OutOfOrder: o.Settings.OutOfOrder,
	}
	if o.Previous != nil {
		given.Previous = o.Previous.Folder
	}
	return given
}
