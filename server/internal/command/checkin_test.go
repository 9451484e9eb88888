package command

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

// signed prints the reply of CHECKIN.SIGN.
func signed(isNew int, date string, streak, total, rank int) string {
	return numbered(`"new"`, integer(isNew), `"date"`, strconv.Quote(date),
		`"streak"`, integer(streak), `"total"`, integer(total), `"rank"`, integer(rank))
}

func (h *harness) setClockTo(instant string) {
	h.t.Helper()
	now, err := time.Parse(time.RFC3339, instant)
	h.must(err)
	h.setClock(now)
}

func TestCheckinMonth(t *testing.T) {
	h := newHarness(t)
	h.expect("CHECKIN.SIGN daily 1234 2024/10/01", signed(1, "2024-10-01", 1, 1, 1))
	h.expect("CHECKIN.SIGN daily 1234 20241004", signed(1, "2024-10-04", 1, 2, 1))
	h.expect("CHECKIN.SIGN daily 1234 2024年10月3日", signed(1, "2024-10-03", 2, 3, 1))
	h.expect("checkin.sign daily 1234", signed(1, "2024-10-06", 1, 4, 1))
	h.expect("CHECKIN.SIGN daily 01234", signed(1, "2024-10-06", 1, 1, 2))
	for _, interrupt := range []func(){func() {}, h.crash, h.restart} {
		interrupt()
		h.expect("CHECKIN.SIGN daily 1234 today", signed(0, "2024-10-06", 1, 4, 0))
		h.play(`
			> TYPE daily
			checkin
			> CHECKIN.COUNT daily 1234
			(integer) 4
			> CHECKIN.COUNT daily 1234 2024-10-02..yesterday
			(integer) 2
			> CHECKIN.LONGEST daily 1234
			(integer) 2
			> CHECKIN.LONGEST daily 1234 2024-10-04..month
			(integer) 1
			> CHECKIN.STREAK daily 1234 2024-10-04
			(integer) 2
			> CHECKIN.CALENDAR daily 1234
			"101101........................."
			> CHECKIN.CALENDAR daily 1234 all
			"101101"`)
	}
	h.expect("CHECKIN.UNSIGN daily 1234", integer(1))
	h.expect("CHECKIN.UNSIGN daily 1234 2024-09..2024-10-03", integer(2))
	h.crash()
	h.expect("CHECKIN.CALENDAR daily 1234 week", `"0000100"`)
	h.expect("CHECKIN.SIGN daily other", signed(1, "2024-10-06", 1, 1, 2))
}

func TestCheckinStreakCrossesTheYear(t *testing.T) {
	h := newHarness(t)
	for i, date := range []string{"2024-12-30", "2024-12-31", "2025-01-01", "2025-01-02"} {
		h.setClockTo(date + "T23:59:59Z")
		h.expect("CHECKIN.SIGN daily u", signed(1, date, i+1, i+1, 1))
	}
	h.expect("CHECKIN.STREAK daily u", integer(4))
	h.setClockTo("2025-01-03T08:00:00Z")
	h.crash()
	h.expect("CHECKIN.STREAK daily u", integer(4))
	h.expect("CHECKIN.STREAK daily u today", integer(0))
	h.expect("CHECKIN.LONGEST daily u year", integer(2))
	h.setClockTo("2025-01-04T00:00:00Z")
	h.restart()
	h.expect("CHECKIN.STREAK daily u", integer(0))
	h.expect("CHECKIN.SIGN daily u", signed(1, "2025-01-04", 1, 5, 1))
	h.expect("CHECKIN.SIGN daily u yesterday", signed(1, "2025-01-03", 6, 6, 1))
}

func TestCheckinFollowsTheZone(t *testing.T) {
	h := newHarness(t)
	for i, c := range []struct{ now, args, date string }{
		{"2024-10-06T10:30:00Z", "TZ Pacific/Kiritimati", "2024-10-07"},
		{"2024-10-06T10:30:00Z", "tz pacific/pago_pago", "2024-10-05"},
		{"2024-10-06T10:30:00Z", "yesterday TZ Pacific/Kiritimati", "2024-10-06"},
		{"2024-10-06T10:30:00Z", "2024-10-01T16:00:00Z TZ Asia/Shanghai", "2024-10-02"},
		{"2024-03-11T03:59:59Z", "TZ America/New_York", "2024-03-10"}, // a day of 23 hours
		{"2024-03-11T04:00:00Z", "TZ America/New_York", "2024-03-11"},
		{"2024-11-04T04:59:59Z", "TZ America/New_York", "2024-11-03"}, // a day of 25 hours
		{"2024-11-04T05:00:00Z", "TZ America/New_York", "2024-11-04"},
	} {
		h.setClockTo(c.now)
		h.expect(fmt.Sprintf("CHECKIN.SIGN daily %d %s", i, c.args), signed(1, c.date, 1, 1, 1))
	}

	h.setClockTo("2024-10-06T20:00:00Z")
	h.session = NewEngine(h.store, Options{Zone: time.FixedZone("", 8*60*60)}).NewSession(&h.replies)
	h.expect("CHECKIN.SIGN other TZ", signed(1, "2024-10-07", 1, 1, 1))
	h.expect("CHECKIN.STREAK other TZ", integer(1))
	h.expect("CHECKIN.STREAK other TZ TZ UTC", integer(0))
	h.expect("CHECKIN.CALENDAR other TZ today..2024-10-08 TZ UTC", `"01."`)
}

func TestCheckinMissingBoardIsEmpty(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"COUNT", "STREAK", "LONGEST", "UNSIGN"} {
		h.expect("CHECKIN."+name+" daily u", integer(0))
	}
	h.expect("CHECKIN.CALENDAR daily u yesterday..2024-10-07", `"00."`)
	h.expect("CHECKIN.CALENDAR daily u all", `""`)
	h.expect("EXISTS daily", integer(0))
}

func TestCheckinRefusesBadArguments(t *testing.T) {
	h := newHarness(t)
	refused := func(line, want string) {
		t.Helper()
		if got := h.do(line); !strings.HasPrefix(got, "(error) "+want) {
			t.Errorf("> %.100s\ngot %s\nwant the error %s", line, got, want)
		}
	}
	h.expect("SET text x", "OK")
	for _, name := range []string{"SIGN", "UNSIGN", "COUNT", "STREAK", "LONGEST", "CALENDAR"} {
		for args, want := range map[string]string{
			"daily":                             "ERR wrong number of arguments",
			"text u":                            "WRONGTYPE",
			`daily ""`:                          "ERR a user must be 1 to 256 bytes long, not 0",
			"daily " + strings.Repeat("u", 257): "ERR a user must be 1 to 256 bytes long, not 257",
			`daily u ""`:                        `ERR "" is not a date`,
			"daily u 05/10/2024":                `ERR "05/10/2024" is ambiguous`,
			"daily u 2023-02-29":                `ERR "2023-02-29" is no date`,
			"daily u today..2023":               `ERR range "today..2023" is reversed`,
			"daily u TZ":                        "ERR TZ needs a time zone",
			"daily u today TZ Mars":             `ERR unknown time zone "Mars"`,
			"daily u today UTC":                 `ERR syntax error at "UTC"`,
			"daily u TZ UTC today":              `ERR syntax error at "today"`,
		} {
			refused("CHECKIN."+name+" "+args, want)
		}
	}
	for _, name := range []string{"SIGN", "STREAK"} {
		refused("CHECKIN."+name+" daily u 2024-10-07", "ERR 2024-10-07 is in the future; today is 2024-10-06")
		refused("CHECKIN."+name+" daily u 2024-09", `ERR "2024-09" is more than one day; write a date like 2024-09-01`)
	}
	h.expect("EXISTS daily", integer(0))
}

func TestCheckinConcurrentSignsAreNewOnce(t *testing.T) {
	h := newHarness(t)
	engine := NewEngine(h.store, Options{Zone: time.UTC})
	var group sync.WaitGroup
	var fresh, repeated atomic.Int32
	for range 100 {
		group.Go(func() {
			var replies resp.Writer
			var wire strings.Builder
			session := engine.NewSession(&replies)
			defer session.Close()
			session.Execute(splitLine("CHECKIN.SIGN daily u TZ Europe/Berlin"))
			_, _ = replies.WriteTo(&wire)
			switch got, _ := render([]byte(wire.String())); got {
			case signed(1, "2024-10-06", 1, 1, 1):
				fresh.Add(1)
			case signed(0, "2024-10-06", 1, 1, 0):
				repeated.Add(1)
			}
		})
	}
	group.Wait()
	if fresh.Load() != 1 || repeated.Load() != 99 {
		t.Errorf("%d new and %d repeated, want 1 and 99", fresh.Load(), repeated.Load())
	}
}

// signer returns a function that signs a numbered user and drops the reply.
func (h *harness) signer(options string) func(user int) {
	request := splitLine("CHECKIN.SIGN daily user " + options)
	return func(user int) {
		request[2] = strconv.AppendInt(request[2][:0], int64(user), 10)
		h.session.Execute(request)
		if h.replies.Len() > 8<<10 {
			h.must(h.session.Sync())
			_, err := h.replies.WriteTo(io.Discard)
			h.must(err)
		}
	}
}

func TestCheckinSignDoesNotAllocate(t *testing.T) {
	const users = 2000
	for _, options := range []string{"", "TZ america/new_york", "2024-10-06", "2024-10-06T08:00:00Z", "yesterday"} {
		h := newHarness(t)
		join, sign := h.signer("2024-10-01"), h.signer(options)
		for user := range users {
			join(user)
		}
		user := 0
		if allocs := testing.AllocsPerRun(users-1, func() { sign(user); user++ }); allocs != 0 {
			t.Errorf("CHECKIN.SIGN %s: %v allocations", options, allocs)
		}
		h.replies.Rewind(resp.Mark{})
		h.expect("CHECKIN.COUNT daily 1999", integer(2))
	}
}

// BenchmarkCheckinSign signs each of a million users once a day, in random order.
func BenchmarkCheckinSign(b *testing.B) {
	const users = 1_000_000
	order := rand.New(rand.NewPCG(1, 1)).Perm(users)
	for name, options := range map[string]string{"server's zone": "", "TZ": "TZ America/New_York"} {
		b.Run(name, func(b *testing.B) {
			h := newHarness(b)
			sign := h.signer(options)
			for user := range users {
				sign(user)
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if i%users == 0 {
					h.advance(24 * time.Hour)
				}
				sign(order[i%users])
			}
		})
	}
}
