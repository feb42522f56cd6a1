// Writes rows as bytes into a folder of part files, on many threads, in order if asked.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/storage/io/byte_buffer.h"
#include "engine/storage/io/compression.h"
#include "engine/storage/storage.h"

namespace drover {

// Appends a batch's rows to `out`. Several threads call it at once, each with an arena that is reset afterwards.
using RowFormat = std::function<void(const Batch& batch, ByteBuffer& out, Arena& scratch)>;

struct PartOptions {
  RowFormat format;
  Codec codec = Codec::None;
  std::string header;              // starts each file that has rows
  std::function<void()> finished;  // writes further files, before _SUCCESS
};

std::unique_ptr<Sink> writeParts(const StoreRequest& request, PartOptions options);

std::string_view propertyOf(const Settings& settings, std::string_view name);  // empty if it is not set

// The compression that a STORE asks for, through its location's ending or output.compression.*.
Codec outputCodec(const StoreRequest& request, const Settings& settings);

std::string partName(size_t number, std::string_view ending);  // part-m-00000
void markSuccess(const Path& folder);

}  // namespace drover
