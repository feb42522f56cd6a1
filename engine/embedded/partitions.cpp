#include "engine/embedded/partitions.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "engine/embedded/key_cells.h"

namespace drover {

void Partition::add(RowBlock block, std::span<const Run> itsRuns) {
  for (Run run : itsRuns) {
    run.block = blocks.size();
    runs.push_back(run);
  }
  rows += block.rows;
  bytes += block.size;
  blocks.push_back(std::move(block));
}

void Partition::add(Partition other) {
  for (const auto itsRuns : other.runs | std::views::chunk_by([](Run a, Run b) { return a.block == b.block; })) {
    add(std::move(other.blocks[itsRuns.front().block]), itsRuns);
  }
}

void Dealer::deal(const Batch& batch, size_t split) {
  constexpr size_t kBlockBytes = 15 << 10;
  scratch_.reset();
  const uint64_t* hashes = makeCells(std::span(batch.columns).first(keys_), batch.rows, kWidestCell, scratch_).hashes;
  const RowEncoder encoder(batch.columns, batch.rows, scratch_);
  // Each depth mixes the hash differently, and none as the tables do.
  const uint64_t mixer = 0xD6E8FEB86659FD93 * (2 * partitions_.all.front().depth + 1);
  const int shift = 64 - std::countr_zero(pending_.size());
  for (size_t row = 0; row < batch.rows; ++row) {
    const size_t partition = (hashes[row] * mixer) >> shift;
    auto& [rows, runs] = pending_[partition];
    if (runs.empty() || runs.back().split != split) runs.emplace_back(split, 0, rows.bytes().size(), 0);
    ++runs.back().rows;
    rows.add(encoder, row);
    if (rows.bytes().size() >= kBlockBytes) flush(partition);
  }
}

void Dealer::finish() {
  for (size_t partition = 0; partition < pending_.size(); ++partition) {
    if (!pending_[partition].runs.empty()) flush(partition);
  }
}

void Dealer::flush(size_t partition) {
  auto& [rows, runs] = pending_[partition];
  RowBlock block = store_.put(rows);
  const std::scoped_lock lock(partitions_.mutex);
  partitions_.all[partition].add(std::move(block), runs);
  runs.clear();
}

void PartitionReader::stream(const Partition& partition, const std::function<void(const Batch&, size_t)>& visit) {
  std::string_view block;
  for (const auto& run : partition.runs) {
    if (run.offset == 0) {
      loaded_.reset();
      block = store_.bytes(partition.blocks[run.block], loaded_);
    }
    decode(block, run, [&](const Batch& batch) { visit(batch, run.split); });
  }
}

void PartitionReader::loadInOrder(Partition& partition, const std::function<void(const Batch&)>& visit) {
  loaded_.reset();
  std::vector<std::string_view> blocks;
  for (const auto& block : partition.blocks) blocks.push_back(store_.bytes(block, loaded_));
  std::ranges::stable_sort(partition.runs, {}, &Partition::Run::split);
  for (const auto& run : partition.runs) decode(blocks[run.block], run, visit);
}

void PartitionReader::decode(std::string_view block, const Partition::Run& run,
                             const std::function<void(const Batch&)>& visit) {
  BlockReader reader(block.substr(run.offset), run.rows);
  for (scratch_.reset(); reader.read(columns_, batch_, scratch_); scratch_.reset()) visit(batch_);
}

}  // namespace drover
