//go:build !linux

package engine

func processStats() ProcessStats { return ProcessStats{} }
