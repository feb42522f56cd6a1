// PigStorage's text: fields between one-byte delimiters, without quoting. STREAM speaks it too.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/io/part_files.h"
#include "engine/storage/storage.h"

namespace drover {

// Reads the argument of PigStorage or PigStreaming: one character, or `\t`, `\x3A` or `\u0059` (which is decimal).
char parseDelimiter(std::string_view spelling);

// Rows from files, which may be compressed.
std::unique_ptr<Source> scanDelimited(const std::vector<Path>& files, char delimiter,
                                      const std::vector<ScanColumn>& columns, Context& context);

// Rows from a pipe, up to its end. Messages use the File's name.
std::unique_ptr<Source> scanDelimited(File pipe, char delimiter, const std::vector<ScanColumn>& columns,
                                      Context& context);

// Prints a batch of `row` (see columnTypes()) as lines.
RowFormat delimitedFormat(const Type& row, char delimiter);

}  // namespace drover
