// `init`: starts a project.
#include <fmt/format.h>

#include "app/cli/project/commands.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<std::pair<std::string_view, std::string_view>>;

constexpr std::string_view kSettings = R"(# This file marks the project's root. Every setting is optional.
timezone: UTC
vars: {}
)";

constexpr std::string_view kVisits = R"(description: Made-up page visits, delivered as one file a day.
parameters: {day: date}
location: data/visits/${day}.tsv
fields: {page: string, seconds: int}
)";

constexpr std::string_view kPages = R"(description: Each page's visits on one day.
parameters: {day: date}
dependsOn:
  visits: example/visits/${day}
fields: {page: string, visits: bigint, seconds: bigint}
pig:
  latin: |
    visits = LOAD '${visits.fullPath}' AS (page:chararray, seconds:int);
    pages = FOREACH (GROUP visits BY page) GENERATE group AS page, COUNT(visits), SUM(visits.seconds);
    sorted = ORDER pages BY page;
    STORE sorted INTO '${this.fullPath}';
checks:
  - unique: [page]
)";

int init(const Arguments& arguments) {
  const Path root = (arguments.directory / arguments.get("DIR").value_or(".")).lexically_normal();
  if (fs::exists(root / "drover.yaml")) {
    throw Error(Fault::Definition, (root / "drover.yaml").string() + " is there already", {}, "nothing was changed");
  }
  Files files{{"drover.yaml", kSettings}, {".gitignore", "/.drover/\n/warehouse/\n/warehouse-*/\n"}};
  if (!arguments.has("--empty") && !fs::exists(root / "views")) {
    files.append_range(Files{{"views/example/visits.yaml", kVisits},
                             {"views/example/pages.yaml", kPages},
                             {"data/visits/2024-01-30.tsv", "/home\t12\n/prices\t40\n/home\t7\n"},
                             {"data/visits/2024-01-31.tsv", "/home\t9\n/contact\t25\n"}});
  }
  const Console console = Console::standard();
  fs::create_directories(root / "views");
  for (const auto& [name, text] : files) {
    if (fs::exists(root / name)) continue;
    fs::create_directories((root / name).parent_path());
    writeFile(root / name, text);
    console.out(fmt::format("wrote {}\n", name));
  }
  console.out("declare views in views/PACKAGE/NAME.yaml, and build them with `drover materialize`\n");
  return 0;
}

}  // namespace

Command initCommand() {
  return {"init",
          "Start a project, with a small example",
          "  drover init reports",
          {{"DIR", "DIR", "By default, the current folder"}, {"--empty", "", "Leave the example out"}},
          init};
}

}  // namespace drover
