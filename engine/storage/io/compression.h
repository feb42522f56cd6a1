// Gzip, bzip2 and zstd, in and out.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "engine/storage/io/byte_buffer.h"
#include "system/file.h"

namespace drover {

enum class Codec { None, Gzip, Bzip2, Zstd, Deflate };

// By the name's ending, as in Hadoop. An ending of a codec that we lack is refused.
Codec codecOfFile(std::string_view name);
std::optional<Codec> codecNamed(std::string_view name);  // "gz", "bzip2", or the name of Hadoop's class
std::string_view fileEnding(Codec codec);

// A file's contents, from start to end. A file that is cut short or corrupt throws a Fault::Data error.
class ByteReader {
 public:
  virtual ~ByteReader() = default;
  virtual size_t read(char* into, size_t size) = 0;  // 0 at the end
};

std::unique_ptr<ByteReader> decompress(File file, Codec codec);

// Appends `bytes` as a complete stream. Streams that are joined read as one, so threads compress side by side.
void compress(std::string_view bytes, Codec codec, ByteBuffer& out);

}  // namespace drover
