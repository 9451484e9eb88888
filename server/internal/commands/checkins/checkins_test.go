package checkins_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// signed prints the reply of CHECKIN.SIGN.
func signed(isNew int, date string, streak, total, rank int) string {
	return commandtest.Numbered(`"new"`, commandtest.Integer(isNew), `"date"`, strconv.Quote(date),
		`"streak"`, commandtest.Integer(streak), `"total"`, commandtest.Integer(total), `"rank"`, commandtest.Integer(rank))
}

func TestCheckinMonth(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("CHECKIN.SIGN daily 1234 2024/10/01", signed(1, "2024-10-01", 1, 1, 1))
	h.Expect("CHECKIN.SIGN daily 1234 20241004", signed(1, "2024-10-04", 1, 2, 1))
	h.Expect("CHECKIN.SIGN daily 1234 2024年10月3日", signed(1, "2024-10-03", 2, 3, 1))
	h.Expect("checkin.sign daily 1234", signed(1, "2024-10-06", 1, 4, 1))
	h.Expect("CHECKIN.SIGN daily 01234", signed(1, "2024-10-06", 1, 1, 2))
	for _, interrupt := range []func(){func() {}, h.Crash, h.Restart} {
		interrupt()
		h.Expect("CHECKIN.SIGN daily 1234 today", signed(0, "2024-10-06", 1, 4, 0))
		h.Play(`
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
	h.Expect("CHECKIN.UNSIGN daily 1234", commandtest.Integer(1))
	h.Expect("CHECKIN.UNSIGN daily 1234 2024-09..2024-10-03", commandtest.Integer(2))
	h.Crash()
	h.Expect("CHECKIN.CALENDAR daily 1234 week", `"0000100"`)
	h.Expect("CHECKIN.SIGN daily other", signed(1, "2024-10-06", 1, 1, 2))
}

func TestCheckinStreakCrossesTheYear(t *testing.T) {
	h := commandtest.New(t)
	for i, date := range []string{"2024-12-30", "2024-12-31", "2025-01-01", "2025-01-02"} {
		h.SetClockTo(date + "T23:59:59Z")
		h.Expect("CHECKIN.SIGN daily u", signed(1, date, i+1, i+1, 1))
	}
	h.Expect("CHECKIN.STREAK daily u", commandtest.Integer(4))
	h.SetClockTo("2025-01-03T08:00:00Z")
	h.Crash()
	h.Expect("CHECKIN.STREAK daily u", commandtest.Integer(4))
	h.Expect("CHECKIN.STREAK daily u today", commandtest.Integer(0))
	h.Expect("CHECKIN.LONGEST daily u year", commandtest.Integer(2))
	h.SetClockTo("2025-01-04T00:00:00Z")
	h.Restart()
	h.Expect("CHECKIN.STREAK daily u", commandtest.Integer(0))
	h.Expect("CHECKIN.SIGN daily u", signed(1, "2025-01-04", 1, 5, 1))
	h.Expect("CHECKIN.SIGN daily u yesterday", signed(1, "2025-01-03", 6, 6, 1))
}

func TestCheckinFollowsTheZone(t *testing.T) {
	h := commandtest.New(t)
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
		h.SetClockTo(c.now)
		h.Expect(fmt.Sprintf("CHECKIN.SIGN daily %d %s", i, c.args), signed(1, c.date, 1, 1, 1))
	}

	h.SetClockTo("2024-10-06T20:00:00Z")
	h.Session = engine.New(h.Store, commands.All(), engine.Options{Zone: time.FixedZone("", 8*60*60)}).NewSession(&h.Replies)
	h.Expect("CHECKIN.SIGN other TZ", signed(1, "2024-10-07", 1, 1, 1))
	h.Expect("CHECKIN.STREAK other TZ", commandtest.Integer(1))
	h.Expect("CHECKIN.STREAK other TZ TZ UTC", commandtest.Integer(0))
	h.Expect("CHECKIN.CALENDAR other TZ today..2024-10-08 TZ UTC", `"01."`)
}

func TestCheckinMissingBoardIsEmpty(t *testing.T) {
	h := commandtest.New(t)
	for _, name := range []string{"COUNT", "STREAK", "LONGEST", "UNSIGN"} {
		h.Expect("CHECKIN."+name+" daily u", commandtest.Integer(0))
	}
	h.Expect("CHECKIN.CALENDAR daily u yesterday..2024-10-07", `"00."`)
	h.Expect("CHECKIN.CALENDAR daily u all", `""`)
	h.Expect("EXISTS daily", commandtest.Integer(0))
}

func TestCheckinRefusesBadArguments(t *testing.T) {
	h := commandtest.New(t)
	refused := func(line, want string) {
		t.Helper()
		if got := h.Do(line); !strings.HasPrefix(got, "(error) "+want) {
			t.Errorf("> %.100s\ngot %s\nwant the error %s", line, got, want)
		}
	}
	h.Expect("SET text x", "OK")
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
	h.Expect("EXISTS daily", commandtest.Integer(0))
}

func TestCheckinConcurrentSignsAreNewOnce(t *testing.T) {
	h := commandtest.New(t)
	e := engine.New(h.Store, commands.All(), engine.Options{Zone: time.UTC})
	var group sync.WaitGroup
	var fresh, repeated atomic.Int32
	for range 100 {
		group.Go(func() {
			var replies resp.Writer
			var wire strings.Builder
			session := e.NewSession(&replies)
			defer session.Close()
			session.Execute(commandtest.SplitLine("CHECKIN.SIGN daily u TZ Europe/Berlin"))
			_, _ = replies.WriteTo(&wire)
			switch got, _ := commandtest.Render([]byte(wire.String())); got {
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
func signer(h *commandtest.Harness, options string) func(user int) {
	request := commandtest.SplitLine("CHECKIN.SIGN daily user " + options)
	return func(user int) {
		request[2] = strconv.AppendInt(request[2][:0], int64(user), 10)
		h.Session.Execute(request)
		if h.Replies.Len() > 8<<10 {
			h.Must(h.Session.Sync())
			_, err := h.Replies.WriteTo(io.Discard)
			h.Must(err)
		}
	}
}

func TestCheckinSignDoesNotAllocate(t *testing.T) {
	const users = 2000
	for _, options := range []string{"", "TZ america/new_york", "2024-10-06", "2024-10-06T08:00:00Z", "yesterday"} {
		h := commandtest.New(t)
		join, sign := signer(h, "2024-10-01"), signer(h, options)
		for user := range users {
			join(user)
		}
		user := 0
		if allocs := testing.AllocsPerRun(users-1, func() { sign(user); user++ }); allocs != 0 {
			t.Errorf("CHECKIN.SIGN %s: %v allocations", options, allocs)
		}
		h.Replies.Rewind(resp.Mark{})
		h.Expect("CHECKIN.COUNT daily 1999", commandtest.Integer(2))
	}
}

// BenchmarkCheckinSign signs each of a million users once a day, in random order.
func BenchmarkCheckinSign(b *testing.B) {
	const users = 1_000_000
	order := rand.New(rand.NewPCG(1, 1)).Perm(users)
	for name, options := range map[string]string{"server's zone": "", "TZ": "TZ America/New_York"} {
		b.Run(name, func(b *testing.B) {
			h := commandtest.New(b)
			sign := signer(h, options)
			for user := range users {
				sign(user)
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if i%users == 0 {
					h.Advance(24 * time.Hour)
				}
				sign(order[i%users])
			}
		})
	}
}

// TestCheckinGuide plays each transcript of the guide on an empty server, at the time that its section states.
func TestCheckinGuide(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/checkin.md")
	if err != nil {
		t.Fatal(err)
	}
	stated := regexp.MustCompile(`It is \w+, (\d{4}-\d\d-\d\d), (\d\d:\d\d) UTC`)
	transcript := regexp.MustCompile("(?s)```\n(> .*?)\n```")
	played := 0
	for section := range strings.SplitSeq(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ") {
		blocks := transcript.FindAllStringSubmatch(section, -1)
		if blocks == nil {
			continue
		}
		played++
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			now := stated.FindStringSubmatch(section)
			if now == nil {
				t.Fatalf("the section states no time like %s", stated)
			}
			h := commandtest.New(t)
			h.SetClockTo(now[1] + "T" + now[2] + ":00Z")
			for _, block := range blocks {
				h.EachExchange(block[1], func(line, want string) {
					if want == "..." { // the guide leaves the reply out
						given(h, line)
					} else {
						h.Expect(line, want)
					}
				})
			}
		})
	}
	if played != 3 {
		t.Errorf("played %d sections, want 3", played)
	}
}
