package web

import (
	"fmt"

	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/internal/phrase"
)

type overview struct {
	Version, Sync string
	Uptime        uint64
	DamagedReads  uint64
	Tiles         []tile
	Databases     []info.Database
	Savings       savings
}

func overviewPage(v *view) page {
	in := v.info()
	used, budget := in.number("used_memory"), in.number("maxmemory")
	hits, misses := in.number("cache_hits"), in.number("cache_misses")
	hitRate := "–"
	if hits+misses > 0 {
		hitRate = fmt.Sprintf("%.1f%%", percent(hits, hits+misses))
	}
	sinceCheckpoint := uint64(max(0, int64(in.number("server_time_usec")/1e6)-int64(in.number("rdb_last_save_time"))))
	return page{template: "overview", Title: "Overview", Body: overview{
		Version: in.Fields["bitroll_version"], Sync: in.Fields["appendfsync"], Uptime: in.number("uptime_in_seconds"),
		DamagedReads: in.number("damaged_reads"),
		Tiles: []tile{
			{"Keys", phrase.Count(in.keys()), "in " + phrase.Plural(len(in.Databases), "database")},
			{"Memory", phrase.Size(used), fmt.Sprintf("%.0f%% of %s", percent(used, budget), phrase.Size(budget))},
			{"On disk", phrase.Size(in.number("database_size")), "journal " + phrase.Size(in.number("journal_size"))},
			{"Last checkpoint", duration(sinceCheckpoint) + " ago", phrase.Plural(in.number("rdb_changes_since_last_save"), "write") + " since"},
			{"Clients", phrase.Count(in.number("connected_clients")), phrase.Plural(in.number("total_commands_processed"), "command")},
			{"Cache hits", hitRate, phrase.Plural(misses, "disk read")},
		},
		Databases: in.listed(), Savings: v.savings(in),
	}}
}
