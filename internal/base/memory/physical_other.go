//go:build !linux && !darwin && !windows

package memory

// physical is unknown here, which leaves GOMEMLIMIT as the only limit.
func physical() int64 { return 0 }
