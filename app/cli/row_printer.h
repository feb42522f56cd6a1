// Prints rows: as a table on a terminal, and otherwise tab-separated with no header.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "engine/tables/text_rows.h"

namespace drover {

std::unique_ptr<RowReceiver> makeRowPrinter(std::function<void(std::string_view)> print, bool terminal);

}  // namespace drover
