// Tokens as text for DuckDB, and its messages about that text as diagnostics about the user's.
#pragma once

#include <string>
#include <string_view>

#include "engine/sql/tokens.h"

namespace drover::sql {

std::string render(TokenSpan statement);
Diagnostic diagnose(std::string_view message, TokenSpan statement);

}  // namespace drover::sql
