package main

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestRunningOutOfMemoryAborts(t *testing.T) {
	t.Setenv("GOTRACEBACK", "")
	p := launch(t, build(t), "--dir", t.TempDir())
	var core unix.Rlimit
	if err := unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_CORE, nil, &core); err != nil || core != (unix.Rlimit{}) {
		t.Errorf("the limit on core files is %+v, %v", core, err)
	}
	succeed(t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_AS, &unix.Rlimit{}, nil))
	if p.client.Set(t.Context(), "k", make([]byte, 128<<20), 0).Err() == nil {
		t.Fatal("the server found room for the value")
	}
	p.expectAbort(t, "fatal error")
}
