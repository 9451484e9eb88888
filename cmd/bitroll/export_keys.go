package main

import (
	"context"
	"errors"
	"io"
)

func exportCommands(context.Context, *store, *exportOptions, io.Writer, io.Writer) error {
	return errors.New("export cannot write commands yet")
}
