package main

import (
	"context"
	"io"
	"regexp"
	"slices"
)

var urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z+-]+://`)

func importData(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if slices.ContainsFunc(args, urlStart.MatchString) {
		return importRedis(ctx, args, stdout, stderr)
	}
	return importCSV(ctx, args, stdout, stderr)
}
