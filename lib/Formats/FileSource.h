// Sources that are files.

#ifndef SEGFOLD_FORMATS_FILESOURCE_H
#define SEGFOLD_FORMATS_FILESOURCE_H

#include "Formats/Parquet/ParquetFile.h"
#include "Formats/Source.h"
#include "Formats/Storage/Volume.h"

namespace segfold {

/// A file is known by its canonical path. Its version is what its volume says
/// of it, so any rewrite gives a new one.
class FileSource : public Source {
public:
  /// `reading` describes any options that change the rows that are read.
  explicit FileSource(Location file, std::string reading = {});

  /// These return the parts of a file's version: its inode; that with its size
  /// and the time of its last write; and how it is read.
  static llvm::StringRef getInode(llvm::StringRef version);
  static llvm::StringRef getLastWrite(llvm::StringRef version);
  static llvm::StringRef getReading(llvm::StringRef version);

  const Location *getLocation() const override { return &location; }
  uint64_t countBytes() const override;
  void checkUnchanged() const override;
  /// It has a sample of the bytes, and all of the version but the time of the
  /// last change, which a new owner or new permissions also set.
  Fingerprint takeFingerprint(Poll poll) override;

protected:
  FilePtr openFile(arrow::MemoryPool *pool) const;
  bool hasChanged() const;
  /// Returns fewer bytes only at the end of the file.
  std::shared_ptr<arrow::Buffer> readBytes(arrow::io::RandomAccessFile &file,
                                           uint64_t first,
                                           uint64_t count) const;

  const Location location;
  /// Set once it has been taken.
  std::optional<Fingerprint> fingerprint;

private:
  std::string reading;
};

SourcePtr makeParquetSource(const Location &file);
/// Reads Arrow's IPC format, as a file or as a stream.
SourcePtr makeIpcSource(const Location &file);

std::unique_ptr<Reader> openParquet(ParquetFile file, const std::string &name,
                                    const ScanRequest &scan,
                                    arrow::MemoryPool *pool);

} // namespace segfold

#endif // SEGFOLD_FORMATS_FILESOURCE_H
