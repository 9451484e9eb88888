package main

import "strconv"

func memoryRows() []row {
	return []row{
		{
			// As a string the key takes 111,111,112 bytes, so the target comes to 1 KB.
			work: "bits 20, 30 and 888888888", sync: always, target: 111_111, skip: whyNoMemory,
			gauge: memory{item: "key", fill: threeFarBits},
		},
	}
}

func threeFarBits(s *script, p product) (keys int) {
	keys = 2
	if p.isBitroll() {
		keys = 100_000 // a few would not move the process's size by a page
	}
	for i := range keys {
		key := "far." + strconv.Itoa(i)
		for _, offset := range []string{"20", "30", "888888888"} {
			s.add(integer(0), "SETBIT", key, offset, "1")
		}
		s.add(integer(3), "BITCOUNT", key)
		s.add(integer(111_111_112), "STRLEN", key)
	}
	return keys
}
