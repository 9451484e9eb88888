package main

import (
	"testing"
	"time"
)

func TestTableComparesWithTheBestPeer(t *testing.T) {
	speed := row{work: "speed", scene: &scene{sync: always}, target: 1.5, gauge: throughput{conns: 8, depth: 128}}
	size := row{work: "size", scene: &scene{sync: everysec}, target: 20, gauge: memory{item: "key"}}
	skipped := speed
	skipped.scene = &scene{sync: always, skip: "no data"}
	got := table([]product{{name: "Bitroll"}, {name: "Redis"}, {name: "Valkey"}}, []result{
		{speed, map[string]sample{"Bitroll": {1_499_000, 450, time.Millisecond}, "Redis": {900, 2500, time.Second}, "Valkey": {1e6, 999, 12 * time.Microsecond}}},
		{size, map[string]sample{"Bitroll": {figure: 512}, "Redis": {figure: 10 << 10}, "Valkey": {figure: 106 << 20}}},
		{row: skipped},
	})
	const want = `| work | Bitroll | Redis | Valkey | server CPU per command | p99 per pipeline | against best peer | target | met |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
| speed, 8×128, always | 1.50M/s | 900/s | 1.00M/s | 450 ns / 2.50 µs / 999 ns | 1.00 ms / 1.00 s / 12.0 µs | 1.49× | 1.5× | **no** |
| size, memory per key, everysec | 512 B | 10.0 KiB | 106 MiB |  |  | 20× | 20× | yes |
| speed, 8×128, always |  |  |  |  |  |  | 1.5× | skipped: no data |
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMedian(t *testing.T) {
	samples := []sample{{figure: 9}, {figure: 1}, {figure: 4}, {figure: 100}}
	for i, want := range []float64{9, 5, 4, 6.5} {
		if got := median(samples[:i+1], func(s sample) float64 { return s.figure }); got != want {
			t.Errorf("median of the first %d = %v, want %v", i+1, got, want)
		}
	}
}
