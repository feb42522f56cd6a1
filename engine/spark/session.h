// The connection to Spark. A server process holds the Spark session, so that several drover processes can share it.
//
// Its requests, in the messages of hosts/wire.h. Each defines a temporary view or acts on one:
//
//   configure [setting#value..] [SQL setting#value..] megabytes program (library..)
//   view  name sharing query
//   files name (path..) format
//   load  name sharing task ((column, type)..) splits rows
//   step  name sharing task ((column, type)..) query
//   fetch query
//   write query path format [option#value..]
//   sees  folder -> whether the executors have it
//
// Before `done ..` or `failed fault message hint [source offset length]` come any number of `rows ..`,
// `progress fraction`, `log text` and `input file`.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "diagnostics/source.h"
#include "engine/hosts/channel.h"
#include "engine/hosts/wire.h"

namespace drover::spark {

// Keeps the servers of a folder alive. That is the folder named by this variable, if it is set, or else a new one.
// Nothing starts before a connection is made.
class SessionFolder {
 public:
  static constexpr const char* kVariable = "DROVER_SPARK_SESSION";

  SessionFolder();
  ~SessionFolder();  // waits for the servers of a folder that it made

  const Path& path() const { return path_; }

 private:
  std::optional<TemporaryFolder> own_;
  Path path_;
  File lock_;
};

// A session folder that is only made when Spark is first needed.
class Sessions {
 public:
  const Path& folder() { return (folder_ ? *folder_ : folder_.emplace()).path(); }

 private:
  std::optional<SessionFolder> folder_;
};

// A SQL session of its own. Its views, and whatever it is running, end with it.
class Connection {
 public:
  // Starts Spark, unless the folder has a server with these settings.
  Connection(Sessions& sessions, Context& context);

  // The values after `done`, until the next request. `spans` are the places that an error may name.
  Members request(const hosts::Message& request, const std::vector<Span>& spans = {},
                  const std::function<void(Members rows, Arena& arena)>& takeRows = {});

  // Throws unless the executors can see this folder.
  void requireShared(const Path& folder);

 private:
  Context& context_;
  Path log_;
  hosts::Channel channel_;
  Arena arena_;
  double progress_ = 0;
};

}  // namespace drover::spark
