#include "views/yaml_cache.h"

#include "system/file_stamp.h"
#include "system/packing.h"

namespace drover {

static void members(YamlNode& node, auto& visit) {
  visit(node.kind, node.offset, node.keyOffset, node.key, node.text, node.children);
}

namespace {

constexpr std::string_view kFormat = "drover views 1";
constexpr size_t kWorthCaching = 100;  // files

}  // namespace

YamlCache::YamlCache(const Path& root, Path cacheFile, size_t fileCount)
    : root_(root),
      rootFolder_(File::open(root, O_PATH)),
      cacheFile_(std::move(cacheFile)),
      enabled_(fileCount >= kWorthCaching) {
  if (!enabled_) return;
  try {
    bytes_ = readFile(cacheFile_);
    Unpacker unpacker(bytes_);
    std::string_view format, packed, name;
    unpacker(format);
    while (format == kFormat && !unpacker.done()) {
      Bits64 stamp;
      unpacker(packed);
      Unpacker{packed}(name, stamp);
      entries_[name] = {stamp.value, packed};
    }
  } catch (const Error&) {
    entries_.clear();  // the files themselves are there to be read
  }
}

std::shared_ptr<const YamlFile> YamlCache::load(const std::string& name) {
  const auto facts = enabled_ ? examineFile(name.c_str(), rootFolder_.descriptor()) : std::nullopt;
  if (const auto known = entries_.find(name); facts && known != entries_.end() && known->second.stamp == facts->stamp) {
    SourceText source;
    Bits64 stamp;
    YamlNode root;
    Unpacker{known->second.packed}(source.name, stamp, source.text, root);
    auto file =
        std::make_shared<const YamlFile>(std::make_shared<const SourceText>(std::move(source)), std::move(root));
    const std::scoped_lock lock(mutex_);
    reused_.push_back(known->second.packed);
    return file;
  }
  const bool cacheable = facts && facts->settled();
  auto file = std::make_shared<const YamlFile>(YamlFile::parse(name, readFile(root_ / name)));
  if (cacheable) {
    std::string packed = pack(name, Bits64{facts->stamp}, file->source->text, file->root);
    const std::scoped_lock lock(mutex_);
    parsed_.push_back(std::move(packed));
  }
  return file;
}

void YamlCache::save() {
  if (parsed_.size() < kWorthCaching / 2) return;
  Packer packer;
  packer(kFormat);
  for (const auto packed : reused_) packer(packed);
  for (const auto& packed : parsed_) packer(packed);
  try {
    std::filesystem::create_directories(cacheFile_.parent_path());
    replaceFile(cacheFile_, packer.bytes);
  } catch (const std::exception&) {
    return;  // a project on a read-only or full disk is only slower to load
  }
}

}  // namespace drover
