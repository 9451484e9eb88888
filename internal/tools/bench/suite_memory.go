package main

import "strconv"

func memoryRows() []row {
	return []row{
		{
			// As a string the key takes 111,111,112 bytes, so the target comes to 1 KB.
			work: "bits 20, 30 and 888888888", target: 111_111,
			scene: &scene{sync: always, fill: threeFarBits, skip: whyNoMemory},
			gauge: memory{item: "key", items: farKeys},
		},
	}
}

func farKeys(p product) int {
	if p.isBitroll() {
		return 100_000 // a few would not move the process's size by a page
	}
	return 2
}

func threeFarBits(s *script, p product) error {
	for i := range farKeys(p) {
		key := "far." + strconv.Itoa(i)
		for _, offset := range []string{"20", "30", "888888888"} {
			s.add(integer(0), "SETBIT", key, offset, "1")
		}
		s.add(integer(3), "BITCOUNT", key)
		s.add(integer(111_111_112), "STRLEN", key)
	}
	return nil
}
