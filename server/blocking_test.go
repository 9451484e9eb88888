package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func awaitCondition(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(conntest.Patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came that", what)
		}
	}
}

func awaitParked(t *testing.T, s *Server, clients int64) {
	t.Helper()
	awaitCondition(t, fmt.Sprint(clients, " are parked"), func() bool { return s.engine.Stats().Clients.Parked == clients })
}

func TestShutdownReleasesBlockedClients(t *testing.T) {
	s, addr := start(t, Options{})
	client, local := conntest.Dial(t, addr), make(chan error)
	client.Send("BLPOP queue 0\r\n")
	go func() { local <- s.Do("BZPOPMIN", "points", 0).Err() }()
	awaitParked(t, s, 2)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-local; !errors.Is(err, ErrClosed) {
		t.Errorf("the blocked call ended with %v", err)
	}
	client.ExpectEnd()
}

func TestContextEndsABlockedCallWhichTakesNothing(t *testing.T) {
	s := open(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan []Reply)
	go func() {
		ended <- s.DoAllContext(ctx, []any{"INCR", "n"}, []any{"BLPOP", "queue", 0}, []any{"INCR", "n"})
	}()
	awaitParked(t, s, 1)
	cancel()
	replies := <-ended
	if n, _ := replies[0].Int(); n != 1 || !errors.Is(replies[1].Err(), context.Canceled) || !errors.Is(replies[2].Err(), context.Canceled) {
		t.Errorf("the replies are %v", replies)
	}
	s.Do("RPUSH", "queue", "x")
	if n, err := s.Do("LLEN", "queue").Int(); n != 1 {
		t.Errorf("the list has %d elements, %v", n, err)
	}
}

// Timeouts race with pushes, and moves with pops.
func TestEveryElementIsTakenOnce(t *testing.T) {
	const producers, consumers, each = 2, 6, 400
	s := open(t, Options{SyncEverySecond: true})
	var working sync.WaitGroup
	for p := range producers {
		working.Go(func() {
			for i := range each {
				s.Do("RPUSH", fmt.Sprint("queue", i%2), p*each+i)
			}
		})
	}
	taken := make(chan string, 2*producers*each)
	ctx, stop := context.WithCancel(t.Context())
	for c := range consumers {
		working.Go(func() {
			for ctx.Err() == nil {
				if c%3 == 0 {
					s.DoContext(ctx, "BLMOVE", "queue0", "queue1", "LEFT", "RIGHT", 0)
				} else if popped, err := s.DoContext(ctx, "BLPOP", "queue1", "queue0", []any{0, 0.001}[c%2]).Texts(); err == nil {
					taken <- popped[1]
				}
			}
		})
	}
	awaitCondition(t, "all are taken", func() bool { return len(taken) >= producers*each })
	stop()
	working.Wait()
	close(taken)
	seen := map[string]bool{}
	for element := range taken {
		if seen[element] {
			t.Fatalf("%s was taken twice", element)
		}
		seen[element] = true
	}
}

func TestSlowSubscriberIsDropped(t *testing.T) {
	s, addr := start(t, Options{})
	slow, quick := conntest.Dial(t, addr), conntest.Dial(t, addr)
	for _, client := range []*conntest.Client{slow, quick} {
		client.Do("SUBSCRIBE news\r\n", "*3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n")
	}
	text := strings.Repeat("m", 1<<20)
	for sent := 0; ; sent++ {
		receivers, err := s.Do("PUBLISH", "news", text).Int()
		quick.Expect(fmt.Sprintf("*3\r\n$7\r\nmessage\r\n$4\r\nnews\r\n$%d\r\n%s\r\n", len(text), text))
		if err != nil {
			t.Fatal(err)
		} else if receivers == 1 || sent > 100 {
			break
		}
	}
	awaitCondition(t, "it is dropped", func() bool { return s.engine.Stats().Clients.Subscribed == 1 })
	if n, _ := io.Copy(io.Discard, slow.In); n > 80<<20 {
		t.Errorf("the slow subscriber was sent %d bytes", n)
	}
}
