// Stands in for the one function of bcryptprimitives.dll that Rust's `std` imports. Wine 8 lacks it.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T bytes) {
    return RtlGenRandom(data, (ULONG)bytes);
}
