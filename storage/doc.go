// Package storage is Bitroll's keyspace: atomic access to keys, expiry, the
// memory budget and recovery.
//
// It exists for package server and the bitroll command, and may change with
// them. A program that embeds Bitroll needs package server alone.
//
// A [Store] is a folder. A [Tx] works on it: declare the keys, [Tx.Run] a function
// that hands them to the operations of their types, and call [Tx.Sync] before
// telling anyone the result.
//
//	tx := store.NewTx()
//	tx.Declare(0, key, storage.Write)
//	err := tx.Run(0, func() error {
//		_, err := stringtype.SetBit(tx.Key(key), 7, true)
//		return err
//	})
//	...
//	err = tx.Sync()
//
// The package owns the key locks, the journal and the database file. It knows the
// types of values only through package types.
//
// A write changes memory and appends to the journal. A checkpoint in the
// background moves changed values into the database file, which frees the
// journal behind it and lets those values leave memory.
//
// A second store can follow the first: [Store.Apply] takes the records that
// [Store.Tail] reads, and [Store.Install] takes a [Snapshot] when those are gone.
//
// Without [Tx.DeclareUndo] there is no rollback: a function checks all that it
// can before its first write. When the store cannot write or sync, it fails for
// good, refuses all work, and recovers everything that was synced at the next
// [Open].
package storage
