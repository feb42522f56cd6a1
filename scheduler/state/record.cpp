#include "scheduler/state/record.h"

#include "schema/packing.h"

namespace drover {

std::string Reads::packed() const {
  return paths.empty() && tables.empty() && sources.empty() && opened.empty() && written.empty() ? "" : pack(*this);
}

Reads Reads::from(std::string_view packed) { return packed.empty() ? Reads() : unpack<Reads>(packed); }

std::vector<Input> unpackInputs(std::string_view packed) {
  std::vector<Input> inputs;
  for (Unpacker unpacker(packed); !unpacker.done();) unpacker(inputs.emplace_back());
  return inputs;
}

std::string packLayout(const TableLayout& layout) { return pack(layout); }

TableLayout unpackLayout(std::string_view packed) { return unpack<TableLayout>(packed); }

Digest resultOfFiles(const Snapshot& files, Digest layout) { return hashOf(files.hash, layout); }

}  // namespace drover
