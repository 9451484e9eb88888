package resp

// BulkOrNull writes p if it was found, and else a missing value.
func (w *Writer) BulkOrNull(p []byte, found bool) {
	if found {
		w.Bulk(p)
	} else {
		w.Null()
	}
}

// Elements starts an array of n elements, each of which may be a pair. RESP2 sends
// pairs flat. Call Element before each.
func (w *Writer) Elements(n int, pairs bool) {
	if pairs && !w.resp3 {
		n *= 2
	}
	w.Array(n)
}

// Element starts one of [Writer.Elements].
func (w *Writer) Element(pair bool) {
	if pair && w.resp3 && !w.Full() {
		w.Array(2)
	}
}
