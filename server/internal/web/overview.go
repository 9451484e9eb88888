package web

import "fmt"

type overview struct {
	Version, Sync string
	Uptime        uint64
	Tiles         []tile
	Databases     []database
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
		Version: in.fields["bitroll_version"], Sync: in.fields["appendfsync"], Uptime: in.number("uptime_in_seconds"),
		Tiles: []tile{
			{"Keys", count(in.keys()), "in " + plural(len(in.databases), "database")},
			{"Memory", size(used), fmt.Sprintf("%.0f%% of %s", percent(used, budget), size(budget))},
			{"On disk", size(in.number("database_size")), "journal " + size(in.number("journal_size"))},
			{"Last checkpoint", duration(sinceCheckpoint) + " ago", plural(in.number("rdb_changes_since_last_save"), "write") + " since"},
			{"Clients", count(in.number("connected_clients")), plural(in.number("total_commands_processed"), "command")},
			{"Cache hits", hitRate, plural(misses, "disk read")},
		},
		Databases: in.listed(), Savings: v.savings(in),
	}}
}
