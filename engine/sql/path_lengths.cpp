#include "engine/sql/path_lengths.h"

#include <fmt/format.h>

#include "diagnostics/error.h"

namespace drover::sql {
namespace {

constexpr const char* kName = "drover_path_length";

}  // namespace

PathLengths::PathLengths(const duck::Connection& connection) {
  const duck::Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function = duckdb_create_scalar_function();
  const duck::LogicalType number = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
  duckdb_scalar_function_set_name(function, kName);
  duckdb_scalar_function_add_parameter(function, number);
  duckdb_scalar_function_add_parameter(function, number);
  duckdb_scalar_function_set_return_type(function, duck::LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_INTEGER)));
  duckdb_scalar_function_set_extra_info(function, this, nullptr);
  duckdb_scalar_function_set_function(function, lookUp);
  if (duckdb_register_scalar_function(connection.get(), function) == DuckDBError) {
    throw Error(Fault::Internal, "this build of DuckDB does not take NPath's function");
  }
}

std::string PathLengths::add(std::vector<int32_t> lengths) {
  searches_.push_back(std::move(lengths));
  return fmt::format("{}({}, rowid)", kName, searches_.size() - 1);
}

void PathLengths::lookUp(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const auto& searches = static_cast<const PathLengths*>(duckdb_scalar_function_get_extra_info(info))->searches_;
  const auto* search = static_cast<const uint64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0)));
  const auto* row = static_cast<const uint64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1)));
  auto* lengths = static_cast<int32_t*>(duckdb_vector_get_data(output));
  for (idx_t i = 0, rows = duckdb_data_chunk_get_size(input); i < rows; ++i) {
    if (search[i] >= searches.size() || row[i] >= searches[search[i]].size()) {
      return duckdb_scalar_function_set_error(info, "this function is for NPath's own use");
    }
    lengths[i] = searches[search[i]][row[i]];
  }
}

}  // namespace drover::sql
