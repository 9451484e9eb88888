package main

import (
	"strconv"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	crowdClients = 10_000
	crowdUsers   = 100_000
	// readsPerWrite makes one request in a hundred a write.
	readsPerWrite = 99
)

// crowdRows have as many clients as a server takes by default, all on one key.
func crowdRows() []row {
	day := (checkin.Date(time.Now().Date()) - 1).String()
	sc := &scene{sync: always, fill: func(s *script, p product) error {
		s.add(okReply, "CONFIG", "SET", "maxclients", strconv.Itoa(crowdClients+100))
		s.add(anyInteger, "SETBIT", "hot", strconv.Itoa(crowdUsers), "1")
		for user := 0; user < crowdUsers && p.isBitroll(); user++ {
			s.add("", "CHECKIN.SIGN", boardKey, strconv.Itoa(user))
		}
		return nil
	}}
	onBitmap := func(s *script, _ product, l lane) error {
		mostlyRead(l,
			func(user string) { s.add(anyInteger, "GETBIT", "hot", user) },
			func(user string, old int) { s.add(integer(old), "SETBIT", "hot", user, strconv.Itoa(1-old)) })
		return nil
	}
	// The peers have no boards, so they keep to the bitmap, which is the least that they could do.
	onBoard := func(s *script, p product, l lane) error {
		if !p.isBitroll() {
			return onBitmap(s, p, l)
		}
		mostlyRead(l,
			func(user string) { s.add(anyInteger, "CHECKIN.STREAK", boardKey, user) },
			func(user string, old int) {
				if old == 0 {
					s.add(arrayOf(10)+bulk("new")+integer(1), "CHECKIN.SIGN", boardKey, user, day)
				} else {
					s.add(integer(1), "CHECKIN.UNSIGN", boardKey, user, day)
				}
			})
		return nil
	}
	return []row{
		{work: "one bitmap, 1% writes", scene: sc, target: 1, gauge: throughput{conns: crowdClients, depth: 1, load: onBitmap}},
		{work: "one board, 1% writes", scene: sc, target: 1, gauge: throughput{conns: crowdClients, depth: 1, load: onBoard}},
	}
}

// mostlyRead has a lane flip its own user's bit and flip it back, among reads of
// others. Each lane writes at other moments.
func mostlyRead(l lane, read func(user string), flip func(user string, old int)) {
	for old := range 2 {
		for step := range 1 + readsPerWrite {
			if step == l.index%(1+readsPerWrite) {
				flip(strconv.Itoa(l.index), old)
			} else {
				read(strconv.Itoa((l.index*31 + step*997) % crowdUsers))
			}
		}
	}
}
