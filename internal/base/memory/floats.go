package memory

// hugeFloats fill 4 MB, which holds at least one whole huge page.
const hugeFloats = 1 << 19

// Floats returns n zeros, on huge pages if they are many and the system has them
// to give. A large matrix then costs far fewer page faults and address lookups.
func Floats(n int) []float64 {
	x := make([]float64, n)
	if n >= hugeFloats {
		preferHugePages(x)
	}
	return x
}
