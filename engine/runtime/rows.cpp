#include "engine/runtime/rows.h"

#include <algorithm>

#include "engine/runtime/context.h"
#include "system/parallel.h"

namespace drover {

void pump(Source& source, Sink& sink, Context& context) {
  std::exception_ptr cause;  // abandoning the sink makes other threads fail too
  std::atomic<bool> stop = false;
  onThreads(std::min<size_t>(context.settings.threads, source.splits()), [&](const std::atomic<bool>&) {
    try {
      const auto reader = source.reader();
      const auto writer = sink.writer();
      Arena arena;
      Batch batch;
      while (const auto split = reader->nextSplit()) {
        writer->beginSplit(*split);
        for (; reader->read(batch, arena); arena.reset()) {
          context.checkCancelled();
          if (stop) return;
          writer->write(batch);
        }
        writer->endSplit();
      }
      writer->finish();
    } catch (...) {
      if (!stop.exchange(true)) cause = std::current_exception();
      sink.abandon();
    }
  });
  if (cause) std::rethrow_exception(cause);
  sink.finish();
}

}  // namespace drover
