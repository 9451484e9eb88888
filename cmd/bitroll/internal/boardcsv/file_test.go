package boardcsv

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestASignalEndsTheWaitForASilentPipe(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	text := untilDone(ctx, silent)
	interrupt()
	if _, err := io.ReadAll(text); !errors.Is(err, context.Canceled) {
		t.Errorf("ReadAll = %v", err)
	}
}
