// The shapes that the API's answers share.
#pragma once

#include <exception>
#include <memory>
#include <string_view>
#include <vector>

#include "system/json.h"
#include "views/project.h"

namespace drover {

Json diagnosticsJson(const std::vector<Diagnostic>& diagnostics, const Project& project);
Json failureJson(const std::exception& error, const Project& project);  // `error` in a line, and `detail` with carets
Json fieldsJson(const std::vector<TableField>& fields);

const View& requireView(const Project& project, std::string_view name);

}  // namespace drover
