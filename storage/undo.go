package storage

// Tentatively calls fn inside [Tx.Run], and takes back all that it wrote if it
// returns an error. That costs a [Tx.Copy] of each key declared for writing:
// fn works on the copies. It must come before any [Tx.Flush].
func (tx *Tx) Tentatively(fn func() error) error {
	originals := append([]handle(nil), tx.handles...)
	logged, touched, owed := len(tx.record), tx.touched, tx.owed
	for i := range tx.handles {
		switch h := &tx.handles[i]; {
		case h.access != Write:
		case h.value != nil:
			h.value, h.own = clone(h.value), h.own.Clone()
		default:
			h.own = h.own.Clone()
		}
	}
	err := fn()
	if err != nil {
		for i := range originals {
			tx.handles[i].keyState = originals[i].keyState
		}
		tx.record, tx.touched, tx.owed, tx.flushed = tx.record[:logged], touched, owed, nil
	}
	return err
}
