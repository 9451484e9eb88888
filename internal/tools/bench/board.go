package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

const (
	boardKey    = "daily"
	historyDays = 365
)

// A programme is a year of check-ins up to yesterday, by users who each sign on 30% of
// the days. One month in it is left empty, for the load to sign.
type programme struct {
	users int
	uuids bool
	days  []checkin.Day // ascending
	gap   checkin.Period
}

func newProgramme(users int, uuids bool) programme {
	today := checkin.Date(time.Now().Date())
	p := programme{users: users, uuids: uuids, gap: (today - 150).Month(), days: make([]checkin.Day, historyDays)}
	for i, day := historyDays-1, today-1; i >= 0; day-- {
		if day < p.gap.First || day > p.gap.Last {
			p.days[i] = day
			i--
		}
	}
	return p
}

func (p programme) name(user int) string {
	if !p.uuids {
		return strconv.Itoa(1_000_000 + user)
	}
	random := rand.NewPCG(uint64(user), 1)
	a, b := random.Uint64(), random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b<<16>>16)
}

// signs is a hash, so that any user's day can be looked up.
func signs(user int, day checkin.Day) bool {
	x := (uint64(user)<<20 | uint64(day)) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x < 3*(1<<64/10)
}

func (p programme) appendSigned(days []checkin.Day, user int) []checkin.Day {
	for _, day := range p.days {
		if signs(user, day) {
			days = append(days, day)
		}
	}
	return days
}

// active counts the users who signed on any of the days.
func (p programme) active(days []checkin.Day) (count int) {
	for user := range p.users {
		for _, day := range days {
			if signs(user, day) {
				count++
				break
			}
		}
	}
	return count
}

// writeBoard stores the programme in Bitroll's folder.
func (p programme) writeBoard(dir string) error {
	store, err := storage.Open(dir, storage.Options{Sync: storage.SyncEverySecond, MaxMemory: 8 << 30})
	if err != nil {
		return err
	}
	tx, key := store.NewTx(), []byte(boardKey)
	var days []checkin.Day
	for user := 0; user < p.users && err == nil; user++ {
		days = p.appendSigned(days[:0], user)
		tx.Declare(0, key, storage.Write)
		err = cmp.Or(tx.Run(0, func() error {
			change, err := checkin.SignDays([]byte(p.name(user)), days)
			if err == nil {
				_, err = boardtype.Change(tx.Key(key), change)
			}
			return err
		}), syncNowAndThen(tx, user))
	}
	return errors.Join(err, store.Close())
}

func syncNowAndThen(tx *storage.Tx, step int) error {
	if step%1024 != 0 {
		return nil
	}
	return tx.Sync()
}

func userMonthKey(name string, day checkin.Day) string {
	return "sign." + name + "." + day.String()[:len("2024-10")]
}

func dayKey(day checkin.Day) string { return "active." + day.String() }

// fillKeys stores the programme as Redis's users do: a key for each user and month,
// and a bitmap for each day.
func (p programme) fillKeys(s *script, product product) error {
	if product.isBitroll() {
		return nil
	}
	rolls := make(map[checkin.Day][]byte)
	for _, day := range p.days {
		rolls[day] = make([]byte, (p.users+7)/8)
	}
	var days []checkin.Day
	for user := range p.users {
		args, name := []string{"MSET"}, p.name(user)
		for days = p.appendSigned(days[:0], user); len(days) > 0; {
			month, bits := days[0].Month(), uint32(0)
			for ; len(days) > 0 && days[0] <= month.Last; days = days[1:] {
				bits |= 1 << (31 - (days[0] - month.First))
				rolls[days[0]][user/8] |= 0x80 >> (user % 8)
			}
			args = append(args, userMonthKey(name, month.First), string(binary.BigEndian.AppendUint32(nil, bits)))
		}
		s.add(okReply, args...)
	}
	for day, roll := range rolls {
		s.add(okReply, "SET", dayKey(day), string(roll))
	}
	s.add(bulk(signScriptDigest()), "SCRIPT", "LOAD", signScript)
	return nil
}
