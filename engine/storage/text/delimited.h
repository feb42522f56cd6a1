// PigStorage's text: fields between one-byte delimiters, without quoting.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "engine/storage/io/part_files.h"

namespace drover {

// Reads the argument of PigStorage or PigStreaming: one character, or `\t`, `\x3A` or `\u0059` (which is decimal).
char parseDelimiter(std::string_view spelling);

// Prints a batch of `row` (see columnTypes()) as lines.
RowFormat delimitedFormat(const Type& row, char delimiter);

void printLines(const Batch& batch, char delimiter, ByteBuffer& out, Arena& scratch);  // of a row that is not open

size_t countSeparators(std::string_view text, char delimiter);  // delimiters, LFs and CRs

// Each value as PigStorage prints it, in a column of Bytes.
Column printColumn(const Column& column, size_t rows, Arena& arena);

// Calls `visit` with the fields of each row, printed. A null has no text.
void forEachPrintedRow(const Batch& batch, bool isOpen, Arena& arena,
                       const std::function<void(std::span<const std::string_view>)>& visit);

}  // namespace drover
