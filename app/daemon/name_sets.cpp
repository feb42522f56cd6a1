#include "app/daemon/name_sets.h"

#include "diagnostics/error.h"
#include "system/file_stamp.h"
#include "system/json.h"

namespace drover {
namespace {

constexpr int kFormat = 1;

}  // namespace

NameSets loadNameSets(const Path& file) {
  NameSets sets;
  if (!std::filesystem::exists(file)) return sets;
  try {
    const auto stored = Json::parse(readFile(file));
    if (stored["format"].integer() > kFormat) throw Error(Fault::Environment, "a newer drover wrote it");
    for (const auto& [key, names] : stored["sets"].members()) {
      for (const auto& name : names.items()) sets[key].insert(name.string());
    }
  } catch (const Error& error) {
    throw Error(Fault::Environment, "cannot read " + file.string() + ": " + error.what());
  }
  return sets;
}

void saveNameSets(const Path& file, const NameSets& sets) {
  Json::Object members;
  for (const auto& [key, names] : sets) members.emplace_back(key, Json::Array(names.begin(), names.end()));
  replaceFile(file, Json::object({{"format", kFormat}, {"sets", Json::object(std::move(members))}}).text() + "\n");
}

}  // namespace drover
