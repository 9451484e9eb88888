package command

// latencyCommands answers monitoring tools as Redis does with these features off.
func latencyCommands() []command {
	return []command{{
		name:    "LATENCY",
		summary: "Reports no latencies, as their tracking is always off. See SLOWLOG and INFO commandstats.",
		arity:   -2,
		subcommands: []command{{
			name:    "LATENCY LATEST",
			summary: "Returns no events, as latency-monitor-threshold is always 0. Slow commands are in SLOWLOG.",
			arity:   2,
			flags:   admin,
			run:     latencyLatest,
			example: `
				> LATENCY LATEST
				(empty array)`,
		}, {
			name:    "LATENCY HISTOGRAM",
			syntax:  "[command ...]",
			summary: "Returns no histograms, as latency-tracking is always off. Mean times are in INFO commandstats.",
			arity:   -2,
			flags:   admin,
			run:     latencyHistogram,
			example: `
				> LATENCY HISTOGRAM
				(empty array)`,
		}},
	}}
}

func latencyLatest(c *call, _ [][]byte) error {
	c.reply.Array(0)
	return nil
}

func latencyHistogram(c *call, _ [][]byte) error {
	c.reply.Map(0)
	return nil
}
