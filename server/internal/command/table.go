package command

const (
	tableBits  = 10
	tableSlots = 1 << tableBits
)

// A table finds commands by name in any letter case. A Go map would need the
// name copied and folded first, which costs more than this whole lookup.
type table [tableSlots]*command

func newTable(commands []command) *table {
	t := new(table)
	for i := range commands {
		slot := homeSlot([]byte(commands[i].name))
		for t[slot] != nil {
			slot = (slot + 1) % tableSlots
		}
		t[slot] = &commands[i]
	}
	return t
}

// find returns nil if no command has that name.
func (t *table) find(name []byte) *command {
	if len(name) == 0 {
		return nil
	}
	slot := homeSlot(name)
	for t[slot] != nil && !is(name, t[slot].name) {
		slot = (slot + 1) % tableSlots
	}
	return t[slot]
}

// homeSlot hashes a name's length and three of its letters, without their case.
func homeSlot(name []byte) uint32 {
	const caseBits, goldenRatio = 0x202020, 0x9E3779B1
	n := len(name)
	sample := uint32(name[0]) | uint32(name[n/2])<<8 | uint32(name[n-1])<<16 | uint32(n)<<24
	return (sample | caseBits) * goldenRatio >> (32 - tableBits)
}
