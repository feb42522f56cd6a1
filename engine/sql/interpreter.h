// Carries out statements, one after another, on one connection.
#pragma once

#include <vector>

#include "engine/sql/binder.h"
#include "engine/sql/table_statements.h"

namespace drover::sql {

// The engine and the setup must outlive it.
class Interpreter {
 public:
  Interpreter(Engine& engine, const JobSetup& setup);

  // Results go to `rows`; without it, a query writes the first output. Unless the purpose is to run, nothing is read
  // or written, and there is no `rows`.
  void execute(const Statement& statement, Purpose purpose, RowReceiver* rows);

  std::vector<ColumnLineage> trace(const Statement& statement);
  QuerySketch sketch(const Statement& statement);

  const Destinations& destinations() const { return destinations_; }
  bool bindsAnOutput() const { return bindsAnOutput_; }
  std::vector<Path> filesRead() const { return context_.inputs(); }

 private:
  struct Step {
    const Statement& statement;
    Purpose purpose;
    RowReceiver* rows;

    bool runs() const { return purpose == Purpose::Run; }
  };

  void perform(const Select& select, const Step& step);
  void perform(const Explain& explain, const Step& step);
  void perform(const CreateTable& create, const Step& step);
  void perform(const Insert& insert, const Step& step);
  void perform(const WriteFolder& write, const Step& step);
  void perform(const LoadData& load, const Step& step);
  void perform(const DropTable& drop, const Step& step);
  void perform(const Describe& describe, const Step& step);
  void perform(const ShowTables& show, const Step& step);
  void perform(const ShowDatabases& show, const Step& step);
  void perform(const ShowPartitions& show, const Step& step);
  void perform(const Native& native, const Step& step);

  void writeOutput(size_t index, const TableFormat& format, const Step& step);
  void store(const TypedQuery& query, const Destination& destination, const Step& step);
  static void list(const Listing& listing, const Step& step);

  const JobSetup& setup_;
  Context context_;
  DatabaseSession session_;
  Binder binder_;
  Destinations destinations_;
  bool bindsAnOutput_ = false;
};

}  // namespace drover::sql
