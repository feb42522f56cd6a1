// Cuts files into blocks of whole records, which threads parse side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/runtime/rows.h"

namespace drover {

constexpr size_t kBlockBytes = 192 << 10;  // with its index, it stays in a core's L2 cache
constexpr size_t kLongestRecord = 256 << 20;

// Where a block starts. Lines are only counted when a message needs them.
struct BlockOrigin {
  std::string path;
  std::string shownAs;
  uint64_t offset = 0;                  // in the decompressed bytes
  std::optional<uint64_t> linesBefore;  // known for what cannot be read twice

  std::string place(uint64_t linesIntoBlock) const;  // "data.txt:12"
};

// The parser may change the bytes, and the 64 after them.
struct Block {
  char* data = nullptr;
  size_t size = 0;
  size_t file = 0;  // which of the input's
  bool startsFile = false;
  bool endsFile = false;  // for a Framing only
  const BlockOrigin* origin = nullptr;

  std::string_view text() const { return {data, size}; }
};

// Given bytes that start with a record, says how many of them are whole records. It sees a file's bytes in order,
// before a parser does. At the file's end, all that is left makes a block whatever it says.
using Framing = std::function<size_t(const Block& bytes)>;

struct BlockInput {
  std::vector<Path> files;  // compressed if their names say so; a byte order mark at the start is dropped
  Framing framing;          // none: lines, which end in LF, CRLF or CR, and can be found from anywhere in a file
  size_t blockBytes = kBlockBytes;
};

// One thread's way from blocks to batches.
class BlockParser {
 public:
  virtual ~BlockParser() = default;
  virtual void start(Block block) = 0;                // it is not empty
  virtual bool read(Batch& batch, Arena& arena) = 0;  // as Source::Reader::read; false until started
};

std::unique_ptr<Source> scanBlocks(BlockInput input, std::function<std::unique_ptr<BlockParser>()> makeParser,
                                   Context& context);

// For records that end in `delimiter`.
Framing recordsEndingIn(std::string delimiter);

// Turns CRLF and CR into LF, and ends the last line.
void normalizeLineEnds(Block& block);

}  // namespace drover
