// A piece of a plan that our own code runs on Spark's executors, once for each partition, and its form on the way
// there.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/hosts/user_functions.h"
#include "engine/plan/node.h"
#include "engine/tables/job.h"

namespace drover::spark {

// Where the first step of a task, which is a Load, gets its rows.
enum class Feed {
  Rows,    // Spark has them; the Load only tells their types
  Splits,  // from a range of its loader's splits
  Lines,   // Spark reads text files, and the loader parses their lines
  Files,   // Spark reads whole files, as content and path, and the loader parses them
};

namespace ending {

struct Rows {};  // go back to Spark
struct Nothing {};
struct Part {  // of a STORE: see parts.h. Spark gets one value, which describes it.
  StorageCall call;
  StoreRequest request;
  std::optional<JobOutput> output;
  std::vector<TableField> fields;  // of the rows, where they are more exact than Pig's types
  std::optional<Table> table;      // that HCatStorer adds to, unless it writes the output
};
struct Lines {  // go to Spark in blocks, as this storer writes them
  StorageCall call;
  Type row;
};

}  // namespace ending

using Ending = std::variant<ending::Rows, ending::Nothing, ending::Part, ending::Lines>;

struct Task {
  Feed feed = Feed::Rows;
  std::optional<Table> table;  // that the Load reads, if it reads one
  std::vector<NodePtr> steps;  // the Load, then steps with one input other than Sort, without scalars
  Ending ending;
  uint64_t expectedRows = 0;  // of the splits as the driver saw them, which follows from the files' sizes
};

// `name` keeps Spark from taking two like tasks for one. Adds the places in the script that it mentions to `spans`.
std::string encodeTask(std::string_view name, const Task& task, const Settings& settings,
                       const std::vector<Registration>& registrations, std::vector<Span>& spans);

// Makes a program from its definition().
using ProgramMaker = std::function<std::shared_ptr<const RowProgram>(std::string_view definition)>;

// Also gives the context the task's settings. The Load has no loader.
Task decodeTask(std::string_view bytes, const ProgramMaker& makeProgram, Context& context);

}  // namespace drover::spark
