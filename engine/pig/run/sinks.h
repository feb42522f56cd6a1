// Sinks that hand a relation's rows to one reader, in order where the relation has one.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "engine/storage/io/part_files.h"

namespace drover::pig {

// Rows are formatted on many threads. `take` gets whole rows, on one thread at a time.
std::shared_ptr<Sink> makeSerialSink(bool ordered, RowFormat format, std::function<void(std::string_view)> take);

// Lines as DUMP prints them.
std::shared_ptr<Sink> makeDumpSink(const Type& row, bool ordered, Context& context);

// Each row as a tuple, which is valid during the call.
std::shared_ptr<Sink> makeTupleSink(const Type& row, bool ordered, std::function<void(Value)> take);

}  // namespace drover::pig
