// The checked string functions of securec.h, with which operators' host code builds its messages.
#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "securec.h"

extern "C" {

errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count) {
  if (dest == nullptr || src == nullptr) return EINVAL;
  const size_t length = strnlen(src, std::min(count, destMax));
  if (length == destMax) return ERANGE;
  std::copy_n(src, length, dest)[0] = '\0';
  return EOK;
}

errno_t strncat_s(char* dest, size_t destMax, const char* src, size_t count) {
  if (dest == nullptr) return EINVAL;
  const size_t length = strnlen(dest, destMax);
  return strncpy_s(dest + length, destMax - length, src, count);
}

errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
  return strncpy_s(dest, destMax, src, SIZE_MAX);
}
errno_t strcat_s(char* dest, size_t destMax, const char* src) {
  return strncat_s(dest, destMax, src, SIZE_MAX);
}

int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list values) {
  if (dest == nullptr || destMax == 0 || format == nullptr) return -1;
  const size_t most = std::min(count, destMax - 1);
  const int length = std::vsnprintf(dest, most + 1, format, values);
  return static_cast<size_t>(length) <= most ? length : -1;
}

int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(dest, destMax, count, format, values);
  va_end(values);
  return length;
}

int sprintf_s(char* dest, size_t destMax, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(dest, destMax, destMax, format, values);
  va_end(values);
  return length;
}

}  // extern "C"
