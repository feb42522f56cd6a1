// What the preprocessor and the lexer must agree on: where comments, quotes and macro bodies end.
#pragma once

#include <cstddef>
#include <string_view>

#include "system/ascii.h"

namespace drover::pig {

// Whether the word, in lower case, starts one of the shell's commands, which end at the end of their line.
bool isCommandWord(std::string_view word);

// Each gives the position after the thing that starts at `at`, or `at` itself if none does.
size_t skipWord(std::string_view text, size_t at);
size_t skipComment(std::string_view text, size_t at);
size_t skipBlanks(std::string_view text, size_t at);  // spaces and comments
size_t skipQuoted(std::string_view text, size_t at);  // in single, double or back quotes that are closed
size_t skipBraces(std::string_view text, size_t at);  // up to the matching one, if there is one

// Whether the shell needs no further line before it can run `text`.
bool isCompleteInput(std::string_view text);

}  // namespace drover::pig
