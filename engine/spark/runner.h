// Makes views in Spark, and runs queries over them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/spark/connection.h"
#include "engine/spark/translator.h"

namespace drover::spark {

class Runner : public Audience {
 public:
  // The catalog, which may be null, has the tables that tasks load.
  Runner(Sessions& sessions, Catalog* catalog, std::vector<Registration> registrations, Context& context);

  std::optional<uint64_t> define(const View& view) override;
  std::optional<std::vector<std::vector<Constant>>> fetch(const std::string& query,
                                                          const std::vector<Type>& types) override;

  // Brings a query's rows to this process, in order.
  void collect(const std::string& query, const std::vector<Type>& types, const std::function<void(const Batch&)>& take);

  // `query` is asked for once the executors are known to see the folder. It gives a value for each part.
  RowDigest store(const ending::Part& store, const std::function<std::string()>& query, TableWrite* write = nullptr);

  void defineFiles(const std::string& name, const std::vector<std::string>& locations, std::string_view format);
  // `lines` are the places of the query's lines, if a user wrote it.
  void write(const std::string& query, const std::string& location, std::string_view format, const Properties& options,
             const std::vector<Span>* lines = nullptr);

 private:
  Context& context_;
  Connection connection_;
  Catalog* catalog_;
  std::vector<Registration> registrations_;
  std::vector<Span> spans_;
};

}  // namespace drover::spark
