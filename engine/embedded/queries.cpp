#include "engine/embedded/queries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <limits>

#include "diagnostics/error.h"
#include "engine/duckdb/flat_vectors.h"
#include "engine/embedded/relay.h"

namespace drover {
namespace {

std::string columnName(std::string_view table, const ExprPtr& column) {
  return fmt::format("{}c{}", table, column->as<op::ColumnAt>()->index);
}

// The columns that DuckDB asks for, which may include one that a relation without columns does not have.
class Picked : public Relay {
 public:
  Picked(std::shared_ptr<Source> rows, std::vector<size_t> wanted)
      : Relay(std::move(rows)), wanted_(std::move(wanted)) {}

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(rows_->reader(), wanted_); }

 private:
  class Cursor : public Reader {
   public:
    Cursor(std::unique_ptr<Reader> reader, const std::vector<size_t>& wanted)
        : reader_(std::move(reader)), wanted_(wanted) {}

    std::optional<size_t> nextSplit() override { return reader_->nextSplit(); }

    bool read(Batch& batch, Arena& arena) override {
      if (!reader_->read(all_, arena)) return false;
      batch.rows = all_.rows;
      batch.columns.clear();
      for (const size_t column : wanted_) {
        batch.columns.push_back(all_.columns.empty() ? Column::make(Kind::Boolean, all_.rows, arena)
                                                     : all_.columns[column]);
      }
      return true;
    }

   private:
    std::unique_ptr<Reader> reader_;
    const std::vector<size_t>& wanted_;
    Batch all_;
  };

  std::vector<size_t> wanted_;
};

Settings shareOfDuckDb(Settings settings) {
  settings.memory = std::max<uint64_t>(settings.memory / 3, uint64_t{64 << 20} * settings.threads);
  return settings;
}

// `tables` name the inputs, whose columns are c0, c1 and so on.
std::string queryText(const Node& node, const std::vector<std::string>& tables) {
  if (node.as<step::Sort>()) {
    return fmt::format("SELECT {} FROM {} ORDER BY key", node.columns.empty() ? "true" : "* EXCLUDE key", tables[0]);
  }
  std::vector<std::string> terms;
  const auto& join = *node.as<step::Join>();
  for (size_t i = 0; i < join.leftKeys.size(); ++i) {
    terms.push_back(columnName("l.", join.leftKeys[i]) + " = " + columnName("r.", join.rightKeys[i]));
  }
  if (terms.empty()) terms.emplace_back("true");
  std::vector<std::string> columns;
  for (const size_t side : {0, 1}) {
    for (const auto& column : columnsOf(*node.inputs[side])) columns.push_back(columnName(side ? "r." : "l.", column));
  }
  if (columns.empty()) columns.emplace_back("true");
  const char* kind = std::array{"", "LEFT ", "RIGHT ", "FULL "}[join.keepsLeft + 2 * join.keepsRight];
  return fmt::format("SELECT {} FROM {} l {}JOIN {} r ON {}", fmt::join(columns, ", "), tables[0], kind, tables[1],
                     fmt::join(terms, " AND "));
}

}  // namespace

// A run of chunks is a split.
class QueryEngine::Rows : public Source {
 public:
  Rows(QueryEngine& engine, const Node& node, std::vector<std::shared_ptr<Source>> inputs, std::string sql)
      : engine_(engine), node_(node), inputs_(std::move(inputs)), sql_(std::move(sql)) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  ~Rows() override {
    result_.reset();
    // A query that was not read to its end keeps its threads busy until the connection's next one.
    if (!ended_) duckdb_query(engine_.connection_.get(), "SELECT 1", nullptr);
    engine_.sources_.clear();
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
  size_t splits() const override { return std::numeric_limits<size_t>::max(); }
  uint64_t expectedRows() const override { return inputs_[0]->expectedRows(); }

  double progress() const override {
    double read = 0;
    for (const auto& input : inputs_) read += input->progress() / inputs_.size();
    if (!node_.as<step::Sort>()) return read;
    return (read + std::min(1.0, static_cast<double>(fetched_) / (expectedRows() + 1))) / 2;
  }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(Rows& rows) : rows_(rows) {}

    std::optional<size_t> nextSplit() override {
      chunks_.clear();
      next_ = 0;
      return rows_.fetch(chunks_);
    }

    bool read(Batch& batch, Arena& arena) override {
      if (next_ == chunks_.size()) return false;
      const duck::Chunk& chunk = chunks_[next_++];
      batch.rows = duckdb_data_chunk_get_size(chunk);
      batch.columns.clear();
      for (const auto& type : rows_.node_.columns) {
        const duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, batch.columns.size());
        batch.columns.push_back(duck::readFlat(vector, type.kind(), batch.rows, arena));
      }
      return true;
    }

   private:
    Rows& rows_;
    std::vector<duck::Chunk> chunks_;
    size_t next_ = 0;
  };

  std::optional<size_t> fetch(std::vector<duck::Chunk>& chunks) {
    constexpr size_t kChunksPerSplit = 8;
    const std::scoped_lock lock(mutex_);
    try {
      if (!result_ && !ended_) result_.emplace(engine_.connection_.query(sql_));
      while (!ended_ && chunks.size() < kChunksPerSplit) {
        duck::Chunk chunk = result_->fetch();
        ended_ = !chunk;
        if (ended_ || duckdb_data_chunk_get_size(chunk) == 0) continue;
        fetched_ += duckdb_data_chunk_get_size(chunk);
        chunks.push_back(std::move(chunk));
      }
    } catch (const Error& error) {
      ended_ = true;
      engine_.sources_.rethrow();
      const std::string_view message = error.what();
      if (error.fault() != Fault::Environment) throw Error(Fault::Internal, std::string(message), node_.span);
      throw Error(Fault::Environment,
                  fmt::format("ran out of memory or disk space: {}", message.substr(0, message.find('\n'))), node_.span,
                  "raise the memory setting, or point TMPDIR at a larger disk");
    }
    return chunks.empty() ? std::nullopt : std::optional(nextSplit_++);
  }

  QueryEngine& engine_;
  const Node& node_;
  std::vector<std::shared_ptr<Source>> inputs_;
  std::string sql_;
  std::mutex mutex_;
  std::optional<duck::Result> result_;
  bool ended_ = false;
  size_t nextSplit_ = 0;
  std::atomic<uint64_t> fetched_ = 0;
};

QueryEngine::QueryEngine(const Settings& settings)
    : settings_(settings), database_(shareOfDuckDb(settings)), connection_(database_), sources_(connection_) {
  connection_.execute("SET preserve_insertion_order = false");
}

bool QueryEngine::suits(const Settings& settings) const {
  return settings.threads == settings_.threads && settings.memory == settings_.memory &&
         settings.temporary == settings_.temporary;
}

std::unique_ptr<Source> QueryEngine::run(const Node& node, std::vector<std::shared_ptr<Source>> inputs) {
  std::vector<std::string> tables;
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::vector<Field> columns;
    for (const auto& type : node.inputs[i]->columns) columns.push_back({fmt::format("c{}", columns.size()), type});
    if (node.as<step::Sort>()) columns.insert(columns.begin(), {"key", Kind::Bytes});
    if (columns.empty()) columns.push_back({"c0", Kind::Boolean});
    const auto open = [rows = inputs[i]](const std::vector<size_t>& wanted) {
      return std::make_shared<Picked>(rows, wanted);
    };
    tables.push_back(sources_.add({std::move(columns), inputs[i]->expectedRows(), open}));
  }
  return std::make_unique<Rows>(*this, node, std::move(inputs), queryText(node, tables));
}

}  // namespace drover
