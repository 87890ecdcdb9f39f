package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// physical is the memory that Windows can use. The amount installed is more, and
// asking for it fails where the firmware's tables are malformed.
func physical() int64 {
	var status struct { // MEMORYSTATUSEX
		length, _     uint32
		totalPhysical uint64
		_             [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return 0
	}
	return int64(status.totalPhysical)
}
