// The user's program runs as a shared library (a "plugin") inside aicsim, so /proc/self/exe names aicsim.
// These functions answer with the program's own file instead, because programs look for their scripts and
// data beside their executable, and write their results there. A plugin is linked to call __wrap_NAME in
// place of each function NAME below. kOwnFileCalls in toolchain/compiler.cpp lists the same names.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/host_thread.h"

namespace aicsim {
namespace {

using FilePath = std::filesystem::path;

// Returns null if the calling thread belongs to no program that has a file.
const FilePath* own_file() {
  const HostThread* thread = HostThread::current;
  return thread != nullptr && !thread->module.own_file.empty() ? &thread->module.own_file : nullptr;
}

// Returns the program's file if `path` is the link to the process's executable, and otherwise null.
const FilePath* own_file_behind(const char* path) {
  if (path == nullptr) return nullptr;
  const FilePath link = FilePath(path).lexically_normal();
  const bool is_own = link == "/proc/self/exe" || link == "/proc/thread-self/exe" ||
                      link == fmt::format("/proc/{}/exe", getpid());
  return is_own ? own_file() : nullptr;
}

const char* redirected(const char* path) {
  const FilePath* own = own_file_behind(path);
  return own != nullptr ? own->c_str() : path;
}

}  // namespace

extern "C" {

ssize_t __wrap_readlinkat(int folder, const char* path, char* into, size_t size) {
  const FilePath* own = own_file_behind(path);
  return own != nullptr ? static_cast<ssize_t>(own->native().copy(into, size))
                        : readlinkat(folder, path, into, size);
}

ssize_t __wrap_readlink(const char* path, char* into, size_t size) {
  return __wrap_readlinkat(AT_FDCWD, path, into, size);
}

char* __wrap_realpath(const char* path, char* into) { return realpath(redirected(path), into); }
char* __wrap_canonicalize_file_name(const char* path) { return __wrap_realpath(path, nullptr); }

// _FORTIFY_SOURCE makes these two of readlink and realpath.
ssize_t __wrap___readlink_chk(const char* path, char* into, size_t size, size_t room) {
  return __wrap_readlink(path, into, std::min(size, room));
}
char* __wrap___realpath_chk(const char* path, char* into, size_t /*room*/) {
  return __wrap_realpath(path, into);
}

unsigned long __wrap_getauxval(unsigned long type) {
  const FilePath* own = type == AT_EXECFN ? own_file() : nullptr;
  return own != nullptr ? reinterpret_cast<uintptr_t>(own->c_str()) : getauxval(type);
}

// The loader knows the program by its plugin's name, which is in aicsim's cache.
int __wrap_dladdr(const void* address, Dl_info* info) {
  const int found = dladdr(address, info);
  if (found != 0 && own_file() != nullptr &&
      reinterpret_cast<uintptr_t>(info->dli_fbase) == HostThread::current->module.placement.load_address)
    info->dli_fname = own_file()->c_str();
  return found;
}

}  // extern "C"

// Calls made inside the C++ library bypass the wrappers above. So the std::filesystem functions are wrapped
// too, in the form that throws and in the form that takes an error_code. `length` is the number of characters
// in `name`, which the mangled symbol includes.
#define AICSIM_WRAP_FILESYSTEM(length, name)                                             \
  FilePath own_##name(const FilePath& path) asm("__wrap__ZNSt10filesystem" #length #name \
                                                "ERKNS_7__cxx114pathE");                 \
  FilePath own_##name(const FilePath& path, std::error_code& error) asm(                 \
      "__wrap__ZNSt10filesystem" #length #name "ERKNS_7__cxx114pathERSt10error_code");   \
  FilePath own_##name(const FilePath& path) {                                            \
    const FilePath* own = own_file_behind(path.c_str());                                 \
    return own != nullptr ? *own : std::filesystem::name(path);                          \
  }                                                                                      \
  FilePath own_##name(const FilePath& path, std::error_code& error) {                    \
    error.clear();                                                                       \
    const FilePath* own = own_file_behind(path.c_str());                                 \
    return own != nullptr ? *own : std::filesystem::name(path, error);                   \
  }

AICSIM_WRAP_FILESYSTEM(12, read_symlink)
AICSIM_WRAP_FILESYSTEM(9, canonical)
AICSIM_WRAP_FILESYSTEM(16, weakly_canonical)
#undef AICSIM_WRAP_FILESYSTEM

}  // namespace aicsim
