#include "engine/sql/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <mutex>

#include "engine/duckdb/vectors.h"

namespace drover::sql {
namespace {

bool isSameType(duckdb_logical_type a, duckdb_logical_type b) {
  const auto children = [&](auto child) {
    return isSameType(duck::LogicalType(child(a)), duck::LogicalType(child(b)));
  };
  if (duckdb_get_type_id(a) != duckdb_get_type_id(b)) return false;
  switch (duckdb_get_type_id(a)) {
    case DUCKDB_TYPE_LIST: return children(duckdb_list_type_child_type);
    case DUCKDB_TYPE_MAP: return children(duckdb_map_type_key_type) && children(duckdb_map_type_value_type);
    case DUCKDB_TYPE_STRUCT:
      for (idx_t i = 0; i < duckdb_struct_type_child_count(a); ++i) {
        if (!children([i](duckdb_logical_type type) { return duckdb_struct_type_child_type(type, i); })) return false;
      }
      return true;
    default: return true;
  }
}

// Readers take turns to fetch a split's chunks, and convert them side by side.
class ResultSource : public Source {
 public:
  ResultSource(DatabaseSession& session, const TypedQuery& query, unsigned threads)
      : rows_(session.query(query.sql)), fields_(query.fields), threads_(threads) {}

  std::unique_ptr<Source::Reader> reader() override { return std::make_unique<Reader>(*this); }
  size_t splits() const override { return threads_; }
  uint64_t expectedRows() const override { return 0; }
  double progress() const override { return 0; }

 private:
  static constexpr size_t kSplitRows = 16 * kBatchRows;

  class Reader : public Source::Reader {
   public:
    explicit Reader(ResultSource& source) : source_(source) {}

    std::optional<size_t> nextSplit() override {
      chunks_.clear();
      next_ = 0;
      const std::lock_guard lock(source_.mutex_);
      for (size_t rows = 0; rows < kSplitRows && !source_.done_;) {
        source_.done_ = true;  // stays so if the query fails
        duck::Chunk chunk = source_.rows_.fetch();
        if (!chunk) break;
        source_.done_ = false;
        rows += duckdb_data_chunk_get_size(chunk);
        chunks_.push_back(std::move(chunk));
      }
      return chunks_.empty() ? std::nullopt : std::optional(source_.nextSplit_++);
    }

    bool read(Batch& batch, Arena& arena) override {
      if (next_ == chunks_.size()) return false;
      const duck::Chunk& chunk = chunks_[next_++];
      batch.rows = duckdb_data_chunk_get_size(chunk);
      batch.columns.clear();
      for (size_t i = 0; i < source_.fields_.size(); ++i) {
        batch.columns.push_back(duck::readVector(duckdb_data_chunk_get_vector(chunk, i), batch.rows,
                                                 source_.fields_[i].type, Timestamps::AsText, arena));
      }
      return true;
    }

   private:
    ResultSource& source_;
    std::vector<duck::Chunk> chunks_;
    size_t next_ = 0;
  };

  DatabaseSession::Rows rows_;
  std::vector<TableField> fields_;
  unsigned threads_;
  std::mutex mutex_;
  size_t nextSplit_ = 0;
  bool done_ = false;
};

}  // namespace

bool holdsExactly(duckdb_logical_type column, const HiveType& type) {
  return duck::hiveTypeOf(column) == type && isSameType(column, duck::logicalType(type));
}

TypedQuery withHiveTypes(TokenSpan query, const std::vector<ResultColumn>& columns, Sums sums) {
  bool exact = true;
  std::vector<Projection> projections;
  TypedQuery typed{{query.begin(), query.end()}};
  for (const ResultColumn& column : columns) {
    HiveType type = duck::hiveTypeOf(column.type);
    if (duckdb_get_type_id(column.type) == DUCKDB_TYPE_HUGEINT) {
      type = sums == Sums::AsBigInt ? HiveType{HiveType::Kind::BigInt} : HiveType{HiveType::Kind::Decimal, 38};
    }
    exact = exact && holdsExactly(column.type, type);
    typed.fields.push_back({column.name, type});
    projections.push_back({projections.size(), typed.fields.back()});
  }
  return exact ? typed : project(query, projections);
}

TypedQuery project(TokenSpan query, const std::vector<Projection>& columns) {
  TypedQuery projected;
  std::vector<std::string> items;
  for (const auto& [column, field] : columns) {
    items.push_back(
        fmt::format("CAST({} AS {})", column ? fmt::format("#{}", *column + 1) : "NULL", duck::sqlType(field.type)));
    projected.fields.push_back(field);
  }
  SqlBuilder sql(spanOf(query));
  sql << fmt::format("SELECT {} FROM (", fmt::join(items, ", ")) << query << ")";
  projected.sql = std::move(sql.tokens);
  return projected;
}

std::unique_ptr<Source> readResult(DatabaseSession& session, const TypedQuery& query, unsigned threads) {
  return std::make_unique<ResultSource>(session, query, threads);
}

RowCollector collectRows(DatabaseSession& session, TokenSpan query, Context& context) {
  const auto columns = session.describe(query);
  if (!columns) throw Error(Fault::Definition, "here, PIVOT must list its values: ON column IN (..)", spanOf(query));
  const TypedQuery typed = withHiveTypes(query, *columns, Sums::AsDecimal);
  RowCollector rows(std::numeric_limits<size_t>::max());
  sendRows(*readResult(session, typed, 1), typed.fields, Nesting::Json, context, rows);
  return rows;
}

}  // namespace drover::sql
