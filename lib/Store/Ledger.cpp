// Records which files a store should have, so that a deleted one shows.

#include "Store/Ledger.h"

#include "Support/RandomId.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace segfold;

constexpr size_t kWriterDigits = 16;

Ledger::Ledger(FileSystem &fs, FileSystem::Path path)
    : fs(fs), folder(std::move(path)) {
  for (const std::string &name : fs.list(folder)) {
    if (name.starts_with("writer-"))
      writers.push_back(name);
    llvm::SmallVector<llvm::StringRef, 4> parts;
    llvm::StringRef(name).split(parts, '-');
    parts.resize(4);
    uint64_t number = 0, count = 0;
    if (parts[1].size() != 12 || parts[1].getAsInteger(10, number) ||
        parts[2].getAsInteger(10, count))
      continue;
    if (parts[0] == "append")
      appends.push_back({number, count, parts[3].str()});
    else if (parts[0] == "compaction")
      compaction = {number, count};
    else
      continue;
    files.emplace_back(number, name);
  }
}

uint64_t Ledger::getLastNumber() const {
  return std::max(compaction.lastAppend,
                  appends.empty() ? 0 : appends.back().number);
}

std::string Ledger::claimWriter() const {
  std::string prefix = "writer-" + FileSystem::identifyDirectory(folder) + "-";
  for (llvm::StringRef name : writers)
    if (name.consume_front(prefix) && name.size() == kWriterDigits &&
        llvm::all_of(name, llvm::isHexDigit))
      return name.str();
  for (const std::string &name : writers)
    fs.remove(folder / name);
  std::string writer = makeRandomId().substr(0, kWriterDigits);
  fs.create(folder / (prefix + writer));
  return writer;
}

void Ledger::record(FileSystem &fs, const FileSystem::Path &folder,
                    const Append &append) {
  fs.create(folder / llvm::formatv("append-{0:d12}-{1}{2}{3}", append.number,
                                   append.segments,
                                   append.key.empty() ? "" : "-", append.key)
                         .str());
}

void Ledger::record(Compaction done) const {
  std::string own =
      llvm::formatv("compaction-{0:d12}-{1}", done.lastAppend, done.rows);
  if (!llvm::is_contained(llvm::make_second_range(files), own))
    fs.create(folder / own);
  // Also if it was there: a compaction may have died before it synced it.
  fs.syncDirectory(folder);
  for (const auto &[number, name] : files)
    if (number <= done.lastAppend && name != own)
      fs.remove(folder / name);
}
