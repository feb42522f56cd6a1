#include "engine/storage/text/utf8.h"

#include <simdjson.h>

namespace drover {

bool isValidUtf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

}  // namespace drover
