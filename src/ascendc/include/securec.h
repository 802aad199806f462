// The checked copies and string functions that host programs take from the vendor's toolkit.
#pragma once

#include <cstdarg>
#include <cstddef>

using errno_t = int;

#ifndef EOK
#define EOK 0
#endif

// Each returns EOK, or else returns EINVAL or ERANGE and writes nothing.
extern "C" {
errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t memset_s(void* dest, size_t destMax, int c, size_t count);
errno_t strcpy_s(char* dest, size_t destMax, const char* src);
errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count);
errno_t strcat_s(char* dest, size_t destMax, const char* src);
errno_t strncat_s(char* dest, size_t destMax, const char* src, size_t count);

// Each writes at most `count` characters and a terminator, and returns the text's length. If the text is cut
// short, it returns -1.
int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list values);
int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...);
int sprintf_s(char* dest, size_t destMax, const char* format, ...);
}
