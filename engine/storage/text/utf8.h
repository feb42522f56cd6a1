// Checks whole blocks of text, with SIMD.
#pragma once

#include <string_view>

namespace drover {

bool isValidUtf8(std::string_view bytes);

}  // namespace drover
