#include "engine/duckdb/source_function.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/duckdb/flat_vectors.h"
#include "engine/duckdb/vectors.h"

namespace drover::duck {
namespace {

constexpr const char* kName = "drover_rows";

using InputPtr = std::shared_ptr<const SourceFunction::Input>;

struct Scan {
  std::shared_ptr<Source> source;
  std::vector<HiveType> tableTypes;  // of the wanted columns
};

struct Cursor {
  std::shared_ptr<Source> source;
  std::unique_ptr<Source::Reader> reader;
  bool inSplit = false;
  Arena arena;
  Batch batch;

  bool next() {
    arena.reset();
    while (!inSplit || !reader->read(batch, arena)) {
      inSplit = reader->nextSplit().has_value();
      if (!inSplit) return false;
    }
    return true;
  }
};

template <class T>
void destroy(void* object) {
  delete static_cast<T*>(object);
}

}  // namespace

struct SourceFunction::Callbacks {
  // No exception may pass through DuckDB's C interface.
  template <class Info, class Work>
  static void guard(Info info, void* extra, void (*setError)(Info, const char*), Work work) {
    auto& self = *static_cast<SourceFunction*>(extra);
    try {
      work(self);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(self.mutex_);
      if (!self.failure_) self.failure_ = std::current_exception();
      setError(info, error.what());
    }
  }

  static void bind(duckdb_bind_info info) {
    guard(info, duckdb_bind_get_extra_info(info), duckdb_bind_set_error, [&](SourceFunction& self) {
      const OwnedValue number = duckdb_bind_get_parameter(info, 0);
      const std::scoped_lock lock(self.mutex_);
      const InputPtr& input = self.inputs_.at(duckdb_get_uint64(number));
      for (size_t i = 0; i < input->columns.size(); ++i) {
        const auto& [name, type] = input->columns[i];
        duckdb_bind_add_result_column(
            info, name.c_str(), input->tableTypes.empty() ? flatType(type.kind()) : logicalType(input->tableTypes[i]));
      }
      duckdb_bind_set_cardinality(info, input->expectedRows, false);
      duckdb_bind_set_bind_data(info, new InputPtr(input), destroy<InputPtr>);
    });
  }

  static void start(duckdb_init_info info) {
    guard(info, duckdb_init_get_extra_info(info), duckdb_init_set_error, [&](SourceFunction&) {
      const Input& input = **static_cast<InputPtr*>(duckdb_init_get_bind_data(info));
      std::vector<size_t> wanted;
      std::vector<HiveType> types;
      for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i) {
        wanted.push_back(duckdb_init_get_column_index(info, i));
        if (!input.tableTypes.empty()) types.push_back(input.tableTypes[wanted.back()]);
      }
      auto source = input.open(wanted);
      duckdb_init_set_max_threads(info, std::max<size_t>(source->splits(), 1));
      duckdb_init_set_init_data(info, new Scan{std::move(source), std::move(types)}, destroy<Scan>);
    });
  }

  static void startThread(duckdb_init_info info) { duckdb_init_set_init_data(info, new Cursor, destroy<Cursor>); }

  static void read(duckdb_function_info info, duckdb_data_chunk chunk) {
    guard(info, duckdb_function_get_extra_info(info), duckdb_function_set_error, [&](SourceFunction&) {
      auto& cursor = *static_cast<Cursor*>(duckdb_function_get_local_init_data(info));
      const auto& scan = *static_cast<Scan*>(duckdb_function_get_init_data(info));
      if (!cursor.reader) {
        cursor.source = scan.source;
        cursor.reader = cursor.source->reader();
      }
      if (!cursor.next()) return;
      for (size_t i = 0; i < cursor.batch.columns.size(); ++i) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        if (scan.tableTypes.empty()) {
          writeFlat(cursor.batch.columns[i], cursor.batch.rows, vector);
        } else {
          writeVector(cursor.batch.columns[i], cursor.batch.rows, scan.tableTypes[i], vector, cursor.arena);
        }
      }
      duckdb_data_chunk_set_size(chunk, cursor.batch.rows);
    });
  }
};

SourceFunction::SourceFunction(const Connection& connection) {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> function = duckdb_create_table_function();
  duckdb_table_function_set_name(function, kName);
  duckdb_table_function_add_parameter(function, LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_UBIGINT)));
  duckdb_table_function_set_extra_info(function, this, nullptr);
  duckdb_table_function_set_bind(function, Callbacks::bind);
  duckdb_table_function_set_init(function, Callbacks::start);
  duckdb_table_function_set_local_init(function, Callbacks::startThread);
  duckdb_table_function_set_function(function, Callbacks::read);
  duckdb_table_function_supports_projection_pushdown(function, true);
  if (duckdb_vector_size() < kBatchRows || duckdb_register_table_function(connection.get(), function) == DuckDBError) {
    throw Error(Fault::Internal, "this build of DuckDB does not take drover's table function");
  }
}

std::string SourceFunction::add(Input input) {
  const std::scoped_lock lock(mutex_);
  inputs_.push_back(std::make_shared<const Input>(std::move(input)));
  return fmt::format("{}({}::UBIGINT)", kName, inputs_.size() - 1);
}

void SourceFunction::clear() {
  const std::scoped_lock lock(mutex_);
  inputs_.clear();
  failure_ = nullptr;
}

void SourceFunction::rethrow() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace drover::duck
