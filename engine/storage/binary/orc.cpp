// Apache ORC's library brings sixty others, and loading them would slow the start of every command by a third. So the
// code in orc/ is a shared object, which the program carries inside it and loads on first use.
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "diagnostics/error.h"
#include "engine/storage/binary/column_files.h"

namespace drover {

extern const std::string_view kOrcModule;

namespace {

const ColumnFormat& loadedFormat() {
  static const ColumnFormat& format = []() -> const ColumnFormat& {
    const File file(::memfd_create("drover-orc", MFD_CLOEXEC), "the ORC module");
    if (!file) throw systemError("cannot load the ORC library");
    file.write(kOrcModule);
    void* module = ::dlopen(fmt::format("/proc/self/fd/{}", file.descriptor()).c_str(), RTLD_LAZY);
    const void* found = module ? ::dlsym(module, "kDroverOrcFormat") : nullptr;
    if (!found) throw Error(Fault::Environment, fmt::format("cannot load the ORC library: {}", ::dlerror()));
    return *static_cast<const ColumnFormat*>(found);
  }();
  return format;
}

}  // namespace

const ColumnFormat kOrcFormat{".orc", "orc.compress",
                              [](const Path& file, Context& context) { return loadedFormat().open(file, context); },
                              [](const std::vector<TableField>& fields, std::string_view compression,
                                 Context& context) { return loadedFormat().writer(fields, compression, context); }};

}  // namespace drover
