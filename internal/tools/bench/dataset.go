package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A dataset is a zip from RoaringBitmap/real-roaring-datasets. Its files are named
// NAME.csv0.txt and upwards, and each lists one bitmap's offsets between commas.
type dataset struct{ dir, name string }

func (d dataset) path() string { return filepath.Join(d.dir, d.name+".zip") }

// whyMissing is empty if the zip is there.
func (d dataset) whyMissing() string {
	if _, err := os.Stat(d.path()); d.dir == "" || err != nil {
		return "needs " + d.name + ".zip in BITROLL_DATA"
	}
	return ""
}

// read returns the bitmaps in the order of their numbers, each as ascending offsets.
func (d dataset) read() ([][]int, error) {
	archive, err := zip.OpenReader(d.path())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.path(), err)
	}
	defer archive.Close()
	bitmaps := make([][]int, len(archive.File))
	for i := range bitmaps {
		text, err := fs.ReadFile(archive, fmt.Sprintf("%s.csv%d.txt", d.name, i))
		if err == nil {
			bitmaps[i], err = parseOffsets(string(text))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, bitmap %d: %w", d.path(), i, err)
		}
	}
	if len(bitmaps) < 2 {
		return nil, fmt.Errorf("%s holds fewer than two bitmaps", d.path())
	}
	return bitmaps, nil
}

func parseOffsets(text string) ([]int, error) {
	var offsets []int
	for field := range strings.SplitSeq(text, ",") {
		offset, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil, err
		}
		offsets = append(offsets, offset)
	}
	slices.Sort(offsets)
	return slices.Compact(offsets), nil
}
