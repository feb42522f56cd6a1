// What the readers behind decompress(), and those of other formats, say of a corrupt file.
#pragma once

#include <string_view>

#include "diagnostics/error.h"

namespace drover {

Error damagedFile(std::string_view name, std::string_view problem);

}  // namespace drover
