package conn

import (
	"errors"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestNeededStreakGrowsUntilAttachingPays(t *testing.T) {
	h := attachPolicy{light: lightBatch, needed: MinStreak}
	for range 20 {
		h.detached(1)
	}
	if h.needed != maxStreak {
		t.Errorf("the needed streak is %d after early detaches", h.needed)
	}
	if h.detached(4 * maxStreak); h.needed != MinStreak {
		t.Errorf("the needed streak is %d after a late detach", h.needed)
	}
	if h.note(time.Second); !h.isLight() {
		t.Error("one slow batch detaches the socket")
	}
	for range 8 {
		h.note(4 * lightBatch)
	}
	if h.isLight() {
		t.Error("heavy batches stay attached")
	}
}

// A poller that goes idle detaches its sockets anyway, which would hide a lost wake from a client.
func TestWakeDetachesASocketAndIsKeptForTheNextRead(t *testing.T) {
	for _, wakeFirst := range []bool{true, false} {
		l := conntest.Listen(t)
		conntest.Dial(t, l.Addr().String())
		socket, err := l.Accept()
		if err != nil {
			t.Fatal(err)
		}
		d := newDuplex(socket, maxBacklog)
		if wakeFirst {
			d.waker.wake()
		}
		_, woken := d.attach()
		if !wakeFirst {
			d.waker.wake()
		}
		select {
		case <-woken:
		default:
			t.Errorf("wake first %v: the poller is not told", wakeFirst)
		}
		d.detach()
		_ = d.SetReadDeadline(time.Now().Add(conntest.Patience))
		if _, err := d.Read(make([]byte, 1)); !errors.Is(err, wokenError{}) {
			t.Errorf("wake first %v: the next read gives %v", wakeFirst, err)
		}
		d.Close()
	}
}

func TestClientInACrowdIsAttachedSooner(t *testing.T) {
	h := attachPolicy{light: lightBatch, needed: MinStreak}
	if h.wantsAttach(false) || !h.wantsAttach(true) {
		t.Errorf("at the start: attached alone %t, in a crowd %t", h.wantsAttach(false), h.wantsAttach(true))
	}
	if h.detached(0); h.wantsAttach(true) {
		t.Error("attached straight after an early detach")
	}
	for range 20 {
		h.waited = true
		h.note(time.Second)
	}
	if !h.isLight() {
		t.Error("waiting for a key counts as heavy work")
	}
}
