package web

import (
	"fmt"
	"time"

	"github.com/bitroll/bitroll/internal/phrase"
)

type overview struct {
	Version, Sync string
	Uptime        uint64
	DamagedReads  uint64
	Tiles         []tile
	Databases     []database
	Savings       savings
}

func overviewPage(v *view) page {
	s := v.stats()
	dbs := databasesOf(s.Store)
	used, budget := uint64(s.Store.UsedMemory), uint64(s.Store.MaxMemory)
	hits, misses := uint64(s.Store.CacheHits), uint64(s.Store.CacheMisses)
	hitRate := "–"
	if hits+misses > 0 {
		hitRate = fmt.Sprintf("%.1f%%", percent(hits, hits+misses))
	}
	sinceCheckpoint := uint64(max(0, s.Now.Unix()-s.Store.LastCheckpoint.Unix()))
	return page{template: "overview", Title: "Overview", Body: overview{
		Version: s.Version, Sync: s.Sync.String(), Uptime: uint64(max(0, s.Uptime/time.Second)),
		DamagedReads: uint64(s.Store.DamagedReads),
		Tiles: []tile{
			{"Keys", phrase.Count(dbs.keys()), "in " + phrase.Plural(len(dbs), "database")},
			{"Memory", phrase.Size(used), fmt.Sprintf("%.0f%% of %s", percent(used, budget), phrase.Size(budget))},
			{"On disk", phrase.Size(uint64(s.Store.DiskBytes)), "journal " + phrase.Size(uint64(s.Store.JournalBytes))},
			{"Last checkpoint", duration(sinceCheckpoint) + " ago", phrase.Plural(uint64(s.Store.UnsavedChanges), "write") + " since"},
			{"Clients", phrase.Count(uint64(s.Clients.Connected)), phrase.Plural(uint64(s.Clients.Commands), "command")},
			{"Cache hits", hitRate, phrase.Plural(misses, "disk read")},
		},
		Databases: dbs.listed(), Savings: v.savings(dbs),
	}}
}
