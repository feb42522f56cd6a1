// A process that runs code in another language for us, one request at a time.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "diagnostics/error.h"
#include "engine/hosts/channel.h"
#include "engine/hosts/wire.h"
#include "engine/runtime/context.h"
#include "system/process.h"

namespace drover::hosts {

struct HostProgram {
  std::string name;                                           // for messages: "Python"
  std::string whenMissing;                                    // how to install it
  std::map<std::string, std::string_view> files;              // to be written into a folder of its own
  std::function<ProcessOptions(const Path& folder)> command;  // it talks over its standard input
  std::map<std::string, Path> links = {};                     // further names in its working folder
};

class Host {
 public:
  // Gets a question after its verb, and puts the answer after `done`. It may throw an Error, which the host is told.
  using Oracle = std::function<void(std::string_view verb, Members question, Message& answer)>;

  explicit Host(const HostProgram& program);
  ~Host();  // hangs up, and kills the process unless it then ends by itself

  // The values after `done`, in `arena`. After `failed` it throws an Error with this fault, whose message starts with
  // `subject`. What the process prints goes to the context's log. Safe on any thread.
  Members request(const Message& request, std::string_view subject, Fault fault, Context& context, Arena& arena,
                  const Oracle& oracle = {});

  // False once the process has ended, or was ended because a request was cancelled.
  bool alive() const { return alive_; }

 private:
  Members exchange(const Message& request, Context& context, Arena& arena, const Oracle& oracle);
  std::string takePrinted();
  [[noreturn]] void died();

  std::string name_;
  TemporaryFolder folder_;
  Channel channel_;
  File printed_;
  uint64_t printedSoFar_ = 0;
  std::optional<Process> process_;
  std::mutex mutex_;
  std::atomic<bool> alive_ = true;
};

// The processes of one program. Each thread that computes gets its own, since users' code is seldom safe on two.
class HostPool {
 public:
  explicit HostPool(HostProgram program) : program_(std::move(program)) {}

  // The calling thread's process, for as long as the result is held. Beyond `most` processes, threads share them.
  std::shared_ptr<Host> lease(unsigned most);

  std::shared_ptr<HostPool> withLinks(std::map<std::string, Path> links) const;  // of other processes

 private:
  HostProgram program_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Host>> hosts_;
  std::map<std::thread::id, std::weak_ptr<Host>> leases_;
};

}  // namespace drover::hosts
