package longdouble

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSums(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"0.1", "0.2", "0.3"},
		{"10.50", "+.1", "10.6"},
		{"5.0E3", "2.e2", "5200"},
		{"1000", "0.1", "1000.09999999999999998"},
		{"18446744073709551615", "2", "18446744073709551616"},
		{"0X1.8", "-0x.8P-1", "1.25"},
		{"0x1p-18", "0", "0.00000381469726562"},
		{"0x3p-18", "0", "0.00001144409179688"},
		{"-4e-18", "-0", "0"},
		{"1e-4950", "0e99999999999999999999", "0"},
		{"0x1.00000000000000000001p-16446", "1", "1"},
		{"1e4932", "-1e4932", "0"},
		{strings.Repeat("0", MaxLength-1) + "1", "-3", "-2"},
		{"1e4932", "1e4932", "not finite"},
		{"inf", "-Infinity", "not finite"},
	} {
		var sum, delta big.Float
		if !Parse(&sum, []byte(c.a)) || !Parse(&delta, []byte(c.b)) {
			t.Fatalf("%s or %s is refused", c.a, c.b)
		}
		got := "not finite"
		if Add(&sum, &delta) {
			got = string(Append(nil, &sum))
		}
		if got != c.want {
			t.Errorf("%s + %s = %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

func TestAppendMatchesBigFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := new(big.Float).SetUint64(r.Uint64()>>r.IntN(64) | 1)
		x.SetMantExp(x, r.IntN(150)-130)
		want := strings.TrimSuffix(strings.TrimRight(x.Text('f', 17), "0"), ".")
		if got := string(Append(nil, x)); got != want {
			t.Fatalf("%s prints as %s, want %s", x.Text('p', 0), got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{
		"", ".", "-", " 1", "1 ", "1\x00", "+-1", ".-1", "1.2.3", "1_0", "1e", "1e+", "e1", "1p1", "0x", "0b1", "nan", "infin", "İnf",
		"1.2e4932", "0x1p16384", "1e-4951", "0x1p-16446", "1e99999999999", "0x1p-99999999999", "0e99999999999x",
		strings.Repeat("0", MaxLength+1),
	} {
		if Parse(new(big.Float), []byte(text)) {
			t.Errorf("%.40q is accepted", text)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	var text []byte
	for b.Loop() {
		var sum, delta big.Float
		Parse(&sum, []byte("1000.09999999999999998"))
		Parse(&delta, []byte("0.25"))
		Add(&sum, &delta)
		text = Append(text[:0], &sum)
	}
}
