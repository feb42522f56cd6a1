// Where rows come from and where they go. Both ends are shared by several threads, each with a reader or writer of its
// own. Rows travel in numbered splits; their order is that of the splits, and within a split that of the batches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "engine/values/column.h"

namespace drover {

class Source {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;

    // Takes the next split that no reader has taken. They are numbered from 0, without gaps.
    virtual std::optional<size_t> nextSplit() = 0;

    // Gives the split's next 1 to kBatchRows rows, or false at its end. They stay valid until the next call, and while
    // the caller has not reset `arena`.
    virtual bool read(Batch& batch, Arena& arena) = 0;
  };

  virtual ~Source() = default;
  virtual std::unique_ptr<Reader> reader() = 0;
  virtual size_t splits() const = 0;          // an upper bound will do: it limits the number of threads
  virtual uint64_t expectedRows() const = 0;  // a rough guess will do: it picks the smaller side of a join
  virtual double progress() const = 0;        // from 0 to 1
};

class Sink {
 public:
  class Writer {
   public:
    virtual ~Writer() = default;

    // A sink that was told to keep order gets every split once, between these two calls, empty ones too. A writer's
    // splits ascend, and all earlier splits have been taken by some writer. Other sinks may get no such calls.
    virtual void beginSplit(size_t /*index*/) {}
    virtual void endSplit() {}

    virtual void write(const Batch& batch) = 0;  // any number of rows, valid during the call only
    virtual void finish() = 0;                   // not called after a failure
  };

  virtual ~Sink() = default;
  virtual std::unique_ptr<Writer> writer() = 0;  // any thread may call this
  virtual void finish() = 0;                     // once, after the last writer's, of which there may be none
  virtual void abandon() {}                      // the job failed: writers that wait for their turn must give up
};

// Moves all rows from `source` to `sink` on the context's threads, and finishes the sink.
void pump(Source& source, Sink& sink, class Context& context);

}  // namespace drover
