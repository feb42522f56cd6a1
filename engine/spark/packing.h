// The members of the engine's structures that travel to executors, for system/packing.h.
#pragma once

#include <string>
#include <type_traits>

#include "engine/hosts/user_functions.h"
#include "engine/storage/storage.h"
#include "engine/tables/packing.h"
#include "system/packing.h"

namespace drover {

template <class Visit>
constexpr bool kUnpacks = std::is_same_v<Visit, Unpacker&>;

void members(Field& it, auto& visit) { visit(it.name, it.type); }
void members(StorageCall& it, auto& visit) { visit(it.name, it.arguments); }
void members(StoreRequest& it, auto& visit) { visit(it.folder, it.location, it.row, it.ordered); }
void members(ScanColumn& it, auto& visit) { visit(it.field, it.type, it.name, it.mapKey); }
void members(Registration& it, auto& visit) { visit(it.location, it.language, it.nameSpace, it.folder); }
void members(Argument& it, auto& visit) { visit(it.name, it.type, it.constant, it.spread, it.sorted); }

// Threads and the temporary folder are each machine's own.
void members(Settings& it, auto& visit) {
  std::string zone = it.zone.name();
  visit(it.directory, it.properties, it.mounts, zone, it.memory);
  if constexpr (kUnpacks<decltype(visit)>) it.zone = Zone::parse(zone).value();
}

void members(Constant& it, auto& visit) {
  std::string_view tagged = it.tagged();
  visit(tagged);
  if constexpr (kUnpacks<decltype(visit)>) it = Constant(Value::decode(tagged));
}

void members(Type& it, auto& visit) {
  Kind kind = it.kind();
  bool hasFields = kind == Kind::Tuple && !it.isOpen();
  std::vector<Field> inside = it.fields();
  if (isContainer(kind) && !hasFields) inside = {{it.tupleName(), it.member()}};
  visit(kind, hasFields, inside);
  if constexpr (kUnpacks<decltype(visit)>) {
    it = kind;
    if (kind == Kind::Tuple) it = hasFields ? Type::tuple(inside) : Type::openTuple(inside[0].type);
    if (kind == Kind::Bag) it = Type::bag(inside[0].type, inside[0].name);
    if (kind == Kind::Map) it = Type::map(inside[0].type);
  }
}

}  // namespace drover
