package storage

import "github.com/bitroll/bitroll/bitmap/checkin"

// Board returns a key's check-in board, or nil, which reads as an empty one.
func (tx *Tx) Board(key []byte) (*checkin.Board, error) {
	h := tx.handle(key)
	board, _ := h.value.(*checkin.Board)
	return board, h.expect(KindBoard)
}

// ChangeBoard applies a change to a board and returns what [checkin.Board.Apply]
// does. The first change that changes something creates the board.
func (tx *Tx) ChangeBoard(key []byte, change checkin.Change) (changed int, err error) {
	board, err := tx.Board(key)
	if err != nil {
		return 0, err
	}
	if board == nil {
		board = checkin.NewBoard(tx.store.seed)
	}
	if err := board.Check(change); err != nil {
		return 0, err
	}
	// Only the board can tell whether it changes, so count it as touched meanwhile.
	touched := tx.touched
	tx.touched = true
	if changed = board.Apply(change); changed == 0 {
		tx.touched = touched
		return 0, nil
	}
	h := tx.handle(key)
	tx.change(h)
	h.setObject(board)
	tx.log(opChangeBoard, h.db, key)
	var buffer [128]byte
	tx.logBytes(change.Encode(buffer[:0]))
	return changed, nil
}
