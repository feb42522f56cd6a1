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
//   write query path format [option#value..] isUsers
//   shell (word..) -> status output errors, of `hadoop fs`
//   sees  folder -> whether the executors have it
//
// Before `done ..` or `failed fault message hint [source offset length]` come any number of `rows ..`,
// `progress fraction`, `log text` and `input file`. For a mistake in a user's query, the source is empty and the
// offset is its line.
#pragma once

#include <functional>
#include <vector>

#include "diagnostics/source.h"
#include "engine/hosts/channel.h"
#include "engine/hosts/wire.h"
#include "engine/spark/sessions.h"

namespace drover::spark {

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
