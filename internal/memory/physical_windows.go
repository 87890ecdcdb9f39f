package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func physical() int64 {
	var kilobytes int64
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&kilobytes))); ok == 0 {
		return 0
	}
	return kilobytes << 10
}
