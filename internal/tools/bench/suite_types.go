package main

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"slices"
	"strconv"
)

// typeRows time what an application keeps beside its bitmaps.
func typeRows() []row { return slices.Concat(mainTypeRows(), smallValueRows()) }

// rewardScript sets a day's bit, counts the streak that ends there, and adds points.
const rewardScript = `
local day = tonumber(ARGV[1])
redis.call('SETBIT', KEYS[1], day, 1)
local streak = 0
while day - streak >= 0 and redis.call('GETBIT', KEYS[1], day - streak) == 1 do
  streak = streak + 1
end
return {streak, redis.call('HINCRBY', KEYS[2], 'points', streak)}`

func mainTypeRows() []row {
	digest := fmt.Sprintf("%x", sha1.Sum([]byte(rewardScript)))
	sc := filled(
		fillStep{smallItems, inTurn(
			says(integer(3), "HSET user:# name user-# level 3 points 0"),
			says(integer(1), "ZADD points # user:#"),
			says(okReply, "SET month:# \x7f\x00"),
			says(anyInteger, "LPUSH jobs job:#"),
		)},
		fillStep{1, command(bulk(digest), "SCRIPT", "LOAD", rewardScript)},
	)
	f := family{sc, smallItems, 8, 64}
	aiming := func(target float64, r row) row {
		r.target = target
		return r
	}
	return []row{
		aiming(2, f.row("HINCRBY", says(anyInteger, "HINCRBY user:# points 1"))),
		aiming(1.2, f.row("HGETALL of three fields", says(arrayOf(6), "HGETALL user:#"))),
		aiming(1.5, f.row("ZINCRBY among 200,000", func(s *script, item string) {
			n, _ := strconv.Atoi(item)
			s.add(anyBulk, "ZINCRBY", "points", strconv.Itoa(1+n*7919%1000), "user:"+item)
		})),
		aiming(1.5, f.row("ZREVRANK among 200,000", says(anyInteger, "ZREVRANK points user:#"))),
		aiming(1.5, f.row("LPUSH and RPOP", inTurn(says(anyInteger, "LPUSH jobs job:#"), says(anyBulk, "RPOP jobs")))),
		aiming(1.5, f.row("a script with a streak of 8", says(arrayOf(2)+integer(8), "EVALSHA "+digest+" 2 month:# user:# 8"))),
		f.row("LPUSH and RPOP on an empty list", inTurn(says(integer(1), "LPUSH inbox:# job"), says(bulk("job"), "RPOP inbox:#"))),
		f.row("ZREVRANGE of the top 10", says(arrayOf(20), "ZREVRANGE points 0 9 WITHSCORES")),
		f.row("PFADD", says(anyInteger, "PFADD visitors user:#")),
	}
}

func smallValueRows() (rows []row) {
	for _, size := range []int{3, 10} {
		hash, zset := "HSET small:#", "ZADD small:#"
		for i := range size {
			hash, zset = fmt.Sprintf("%s field%d %d", hash, i, 1000*i), fmt.Sprintf("%s %d %d", zset, 10*i, 1_000_000+i)
		}
		for work, words := range map[string]string{"hashes": hash, "sorted sets": zset} {
			sc := filled(fillStep{5 * smallItems, says(integer(size), words)})
			sc.skip = whyNoMemory
			rows = append(rows, row{work: fmt.Sprint(work, " of ", size), scene: sc, target: 1, gauge: memory{item: "key", items: constant(5 * smallItems)}})
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.work, b.work) })
	return rows
}
