// The one simulated card of a process that aicsim did not start, such as Python with a PyTorch extension.
// This folder becomes libaicsim.so, against which every shared library of Ascend C code is linked.
//
// The user's code is called by frames that we do not know, so a Fault can neither be thrown through them nor
// jump over them. It becomes a finding, the call returns an error code, and a listener hears of it.
#pragma once

#include <atomic>

#include "extension/settings.h"
#include "runtime/embedding.h"
#include "session/session.h"

namespace aicsim {

class ProcessDevice final : public Embedding {
 public:
  // The device is never destroyed, since a library's static destructors may still use it.
  static ProcessDevice& instance();

  Module& module_at(const void* address) override;
  bool serve(const std::function<void()>& action) override;
  void run_launch(Module& module, const std::function<void()>& launch) override;

  // Gives the calling thread a HostThread for the rest of its life, unless it has one.
  void adopt_thread();

  // aicsim/framework.h describes the listener.
  void set_listener(bool (*listener)(const char*)) { listener_ = listener; }

 private:
  // A loaded library of Ascend C code.
  struct Library {
    Module* module = nullptr;
    std::optional<Finding> refusal;  // why its kernels cannot run on this device
  };

  // The launches and findings of one call.
  struct News {
    std::string json;
    std::string text;  // of the findings
    Status status = Status::Ok;
  };

  ProcessDevice() = default;

  // These need `mutex_`.
  void open(const std::optional<std::string>& wanted_product);
  Library load(const std::string& path);
  void gather_news();
  void print_news();

  static void at_exit();

  std::mutex mutex_;  // The device serves one thread at a time.
  ProcessSettings settings_;
  std::optional<Session> session_;  // It opens on first use, when a library may have chosen the product.
  pid_t process_ = 0;
  Module* host_module_ = nullptr;             // It has no code. Threads belong to it between launches.
  std::map<const void*, Library> libraries_;  // by load address
  std::atomic<bool (*)(const char*)> listener_ = nullptr;
  std::vector<News> news_;  // what no listener has taken yet
  int launches_taken_ = 0;
  Report whole_;                // all launches and findings so far, if a report is to be written
  Status status_ = Status::Ok;  // of the findings that were printed for lack of a listener
};

}  // namespace aicsim
