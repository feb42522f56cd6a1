// The readers behind decompress().
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "diagnostics/error.h"
#include "engine/storage/io/compression.h"

namespace drover {

Error damagedFile(std::string_view name, std::string_view problem);

// These read from the file's current position.
std::unique_ptr<ByteReader> streamDecoder(File file, Codec codec);

}  // namespace drover
