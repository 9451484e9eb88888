package servertest_test

import (
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/servertest"
)

func ExampleStart() {
	t := new(exampleTest) // in a test, its *testing.T
	defer t.end()

	srv := servertest.Start(t, time.Date(2024, time.December, 31, 23, 0, 0, 0, time.UTC))
	srv.Do("CHECKIN.SIGN", "daily", 1234)
	srv.Advance(2 * time.Hour)
	sign := srv.Do("CHECKIN.SIGN", "daily", 1234)

	fmt.Println(sign.Field("date").Text())
	fmt.Println(sign.Field("streak").Int())
	// Output:
	// 2025-01-01 <nil>
	// 2 <nil>
}

// exampleTest stands in for the *testing.T that an example lacks.
type exampleTest struct {
	testing.TB
	cleanups []func()
}

func (*exampleTest) Helper() {}

func (t *exampleTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *exampleTest) TempDir() string {
	dir, err := os.MkdirTemp("", "bitroll")
	if err != nil {
		log.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (t *exampleTest) end() {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
}
