package lua

import (
	"math"
	"math/rand/v2"
)

func mathFunctions() functions {
	const radiansPerDegree = math.Pi / 180
	return functions{
		"abs":        ofOne(math.Abs),
		"acos":       ofOne(math.Acos),
		"asin":       ofOne(math.Asin),
		"atan":       ofOne(math.Atan),
		"atan2":      ofTwo(math.Atan2),
		"ceil":       ofOne(math.Ceil),
		"cos":        ofOne(math.Cos),
		"cosh":       ofOne(math.Cosh),
		"deg":        ofOne(func(x float64) float64 { return x / radiansPerDegree }),
		"exp":        ofOne(exp),
		"floor":      ofOne(math.Floor),
		"fmod":       ofTwo(math.Mod),
		"frexp":      mathFrexp,
		"ldexp":      func(m *machine) int { return m.results(number(math.Ldexp(m.numberArg(1), m.intArg(2)))) },
		"log":        ofOne(func(x float64) float64 { return logarithm(x, baseE(), 1) }),
		"log10":      ofOne(func(x float64) float64 { return logarithm(x, wide{hi: 10}, math.Ln10) }),
		"max":        extreme(func(x, best float64) bool { return x > best }),
		"min":        extreme(func(x, best float64) bool { return x < best }),
		"mod":        ofTwo(math.Mod),
		"modf":       mathModf,
		"pow":        ofTwo(power),
		"rad":        ofOne(func(x float64) float64 { return x * radiansPerDegree }),
		"random":     mathRandom,
		"randomseed": func(m *machine) int { m.random.seed(uint32(m.intArg(1))); return 0 },
		"sin":        ofOne(math.Sin),
		"sinh":       ofOne(math.Sinh),
		"sqrt":       ofOne(math.Sqrt),
		"tan":        ofOne(math.Tan),
		"tanh":       ofOne(math.Tanh),
	}
}

func ofOne(f func(float64) float64) builtin {
	return func(m *machine) int { return m.results(numberValue(f(m.numberArg(1)))) }
}

func ofTwo(f func(x, y float64) float64) builtin {
	return func(m *machine) int {
		y := m.numberArg(2) // Redis checks this one first
		return m.results(numberValue(f(m.numberArg(1), y)))
	}
}

func extreme(beats func(x, best float64) bool) builtin {
	return func(m *machine) int {
		best := m.numberArg(1)
		for i := 2; i <= m.argCount(); i++ {
			if x := m.numberArg(i); beats(x, best) {
				best = x
			}
		}
		return m.results(numberValue(best))
	}
}

func mathFrexp(m *machine) int {
	fraction, exponent := math.Frexp(m.numberArg(1))
	return m.results(number(fraction), number(exponent))
}

func mathModf(m *machine) int {
	whole, fraction := math.Modf(m.numberArg(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return m.results(number(whole), number(fraction))
}

// rand48 is POSIX's generator, which gives a seeded script the same numbers as Redis.
type rand48 struct {
	state  uint64
	seeded bool
}

func (r *rand48) seed(n uint32) { *r = rand48{uint64(n)<<16 | 0x330e, true} }

// next returns a number from 0 up to, but not including, 1.
func (r *rand48) next() float64 {
	if !r.seeded {
		*r = rand48{rand.Uint64(), true}
	}
	r.state = (r.state*0x5deece66d + 0xb) % (1 << 48)
	return float64(r.state>>17%math.MaxInt32) / math.MaxInt32
}

func mathRandom(m *machine) int {
	fraction, count := m.random.next(), m.argCount()
	low := 1
	switch count {
	case 0:
		return m.results(number(fraction))
	case 1:
	case 2:
		low = m.intArg(1)
	default:
		m.fail("wrong number of arguments")
	}
	high := m.intArg(count)
	m.checkArg(low <= high, count, "interval is empty")
	return m.integers(low + int(fraction*float64(high-low+1)))
}

// A wide number is the sum of two floats, and has twice the precision.
//
// Go's powers and logarithms are wrong in the last bits far more often than C's.
// Scripts would notice: Go's Log10(1000) is below 3. So they are worked out wide.
type wide struct{ hi, lo float64 }

func baseE() wide { return wide{math.E, math.E - 0x1.5bf0a8b145769p1} }

func wideSum(large, small float64) wide {
	sum := large + small
	return wide{sum, small - (sum - large)}
}

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi) // rounded here, not fused into what follows
	return wideSum(product, math.FMA(a.hi, b.hi, -product)+(a.hi*b.lo+a.lo*b.hi))
}

func (a wide) inverse() wide {
	quotient := 1 / a.hi
	return wideSum(quotient, quotient*(math.FMA(-quotient, a.hi, 1)-quotient*a.lo))
}

func (a wide) root() wide {
	root := math.Sqrt(a.hi)
	return wideSum(root, (math.FMA(-root, root, a.hi)+a.lo)/(2*root))
}

// raise multiplies a square or a square root for each bit of the exponent.
func (a wide) raise(exponent float64) wide {
	if exponent < 0 {
		a, exponent = a.inverse(), -exponent
	}
	whole, fraction := math.Modf(exponent)
	result := wide{hi: 1}
	for n, square := uint64(whole), a; n > 0; n, square = n/2, square.times(square) {
		if n%2 == 1 {
			result = result.times(square)
		}
	}
	for fraction > 0 {
		if a, fraction = a.root(), 2*fraction; fraction >= 1 {
			result, fraction = result.times(a), fraction-1
		}
	}
	return result
}

// fitsWide reports whether a float is far enough from zero and infinity to be refined.
func fitsWide(f float64) bool { return 1e-290 < math.Abs(f) && math.Abs(f) < 1.7e308 }

func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !fitsWide(rough) || !fitsWide(x) || !(math.Abs(y) < 1<<63) {
		return rough
	}
	return math.Copysign(wide{hi: math.Abs(x)}.raise(y).hi, rough)
}

func exp(x float64) float64 {
	if rough := math.Exp(x); !fitsWide(rough) {
		return rough
	}
	return baseE().raise(x).hi
}

// logarithm improves Go's result by one step of Newton's method.
func logarithm(x float64, base wide, logOfBase float64) float64 {
	rough := math.Log(x) / logOfBase
	if x < 0 || !fitsWide(x) || math.Abs(rough) < 1e-9 {
		return rough
	}
	back := base.raise(rough)
	return rough + (x-back.hi-back.lo)/back.hi/logOfBase
}
