// What sources that are text files have in common.

#ifndef SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H
#define SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H

#include "Formats/FileSource.h"
#include "Formats/Text/TextFile.h"

#include <atomic>

namespace segfold {

/// A file is one piece, since only reading it from the top tells where its rows
/// begin, but threads share its blocks. Its types are inferred from the whole
/// file, where none are given.
///
/// A guess takes them from the first block. A reader then watches whether any
/// later one would change them. If none does, they need no pass of their own.
class TextSource : public FileSource {
public:
  /// `format` describes the options that change the rows, apart from the types.
  TextSource(const Location &file, arrow::Compression::type compression,
             const CsvOptions &options, const std::string &format);

  bool infersTypes() const override { return true; }
  std::vector<std::string> getDeclaredColumns() const override;
  std::shared_ptr<arrow::Schema>
  getSchema(const SchemaRequest &request) override;
  std::unique_ptr<Reader> open(const ScanRequest &scan,
                               arrow::MemoryPool *pool) override;
  void confirmGuess() override;

  // TextGrowth.cpp
  void checkUnchanged() const override;
  /// If the file may grow, it is of all the bytes and nothing else.
  Fingerprint takeFingerprint(Poll poll) override;
  std::optional<TextPosition> findGrowth(const Fingerprint &earlier,
                                         llvm::ArrayRef<std::string> names,
                                         Poll poll) override;

  const CsvOptions options;

protected:
  /// `names` help to find the header.
  virtual std::unique_ptr<TextFile> openText(llvm::ArrayRef<std::string> names,
                                             arrow::MemoryPool *pool) const = 0;
  /// Whether the rows in the first `bytes` read as they did when the file ended
  /// there.
  virtual bool keepsRows(uint64_t bytes,
                         llvm::ArrayRef<std::string> names) const {
    return true;
  }
  /// Gives the text from one stored byte up to another, or else up to where the
  /// identified file ends.
  std::shared_ptr<arrow::io::InputStream>
  openStream(arrow::MemoryPool *pool, uint64_t first = 0,
             std::optional<uint64_t> end = {}) const;

private:
  friend class TextReader;

  /// What has been found out about some names.
  struct Survey {
    std::vector<std::string> names;
    TextNotes notes = {};
    /// Whether the whole file agrees with the notes on those names.
    std::atomic<bool> isFinal = false;
  };

  /// Returns the columns whose types further values could still change.
  std::vector<std::string> findOpen(TextNotes &notes) const;
  /// Adds the values of one of those. They may be known to be plain ones of
  /// some type.
  void infer(TextNotes &notes, const TextColumn &values,
             const arrow::DataType *plainType = nullptr) const;
  void inferBlock(const TextFile &file, const TextBlock &block,
                  TextNotes &notes) const;
  void takeSurvey(const SchemaRequest &request);

  /// What a pass over the first bytes of the file has found.
  struct Prefix {
    Fingerprint fingerprint;
    /// Set if a line ends there.
    std::optional<TextPosition> end = std::nullopt;
  };
  Prefix readPrefix(uint64_t bytes, Poll poll) const;
  /// An object is only ever replaced, and to compare it would be to fetch it.
  bool mayGrow() const {
    return compression == arrow::Compression::UNCOMPRESSED &&
           !location.volume->isRemote();
  }

  arrow::Compression::type compression;
  std::optional<Survey> survey;
};

} // namespace segfold

#endif // SEGFOLD_FORMATS_TEXT_TEXTSOURCE_H
