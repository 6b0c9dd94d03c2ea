// Gives one key's labels their codes.

#ifndef SEGFOLD_GROUPING_CODEBOOK_H
#define SEGFOLD_GROUPING_CODEBOOK_H

#include "Columns/LabelSet.h"

namespace segfold {

/// Dense integers are coded by their offset from a base, which the kernel takes
/// itself. Other labels are hashed.
///
/// Encoding a column only notes what it needs. Codes that exist keep their
/// meaning until `chooseForm`, `alwaysHash` or `layOut`.
class Codebook {
public:
  Codebook(const ColumnType &type, arrow::MemoryPool *pool);

  /// Offsets that are chosen from now on span no more than this.
  void limitCodes(uint64_t most) { mostCodes = std::min(most, kWidestSpan); }

  /// Returns integers with at most one level of codes. Where a row is valid its
  /// code is its integer less the base, and elsewhere it is the null code.
  Column encode(const Column &key, const uint8_t *selected = nullptr);

  /// Returns the code of each row of a column that `encode` gave.
  std::vector<uint32_t> getCodes(const Column &encoded) const;
  /// Returns the labels of some codes, which are offsets.
  Data decode(llvm::ArrayRef<uint32_t> codes) const;
  /// Returns all hashed labels, in the order of their codes. They are borrowed
  /// until the next change.
  Data getLabels() const { return labels->getLabels(); }
  uint64_t countHashed() const { return labels ? labels->size() : 0; }
  uint64_t countBytes() const { return labels ? labels->countBytes() : 0; }

  bool isHashed() const { return labels.has_value(); }
  bool hashesEachRow() const { return hashesRows && labels; }
  /// Whether it hashes each row, and has many labels.
  bool hashesManyLabels() const {
    return hashesEachRow() && labels->size() > 4096;
  }
  /// Whether the layout has a code for all that was seen.
  bool hasRoom() const;
  /// See `GroupTable::mayOutgrow`.
  bool mayOutgrow(const Column &key, uint64_t codes) const;
  /// Whether each code of the layout means the same in both.
  bool hasSameCodes(const Codebook &other) const;
  /// Whether hashing has shown the labels to be dense after all.
  bool prefersOffsets() const;
  /// The codes that what was seen needs, up to 2^32.
  uint64_t countNeededCodes() const;
  /// The codes that offsets would need, or `UINT64_MAX` if it cannot have any.
  uint64_t countOffsets() const;
  /// Whether offsets would suit so many groups.
  bool isDense(uint64_t groups) const;

  /// Hashes the labels unless they are dense among so many groups. Labels must
  /// be encoded again afterwards, and after `alwaysHash`.
  void chooseForm(uint64_t groups);
  void alwaysHash();
  /// Makes room for all that was seen, and for half as much again if the key
  /// has grown and `withSlack`.
  void layOut(bool withSlack);

  /// What offsets must cover.
  struct Seen {
    Seen join(const Seen &other) const {
      return {range.join(other.range), hasNull || other.hasNull};
    }

    Range range;
    bool hasNull = false;
  };
  Seen getSeen() const { return {range, sawNull}; }
  /// Lays out offsets for exactly this, which includes `getSeen`.
  void layOut(const Seen &all);

  uint64_t getSize() const { return size; }
  uint64_t getBase() const { return labels ? 0 : static_cast<uint64_t>(base); }
  uint64_t getSpan() const { return span; }
  uint32_t getNullCode() const { return nullCode; }

private:
  static constexpr uint64_t kWidestSpan = 1 << 30;

  void startHashing();

  struct Numbered {
    ValuesPtr numbers;
    bool isIdentity;
  };

  std::shared_ptr<arrow::DataType> type;
  arrow::MemoryPool *pool;
  uint64_t mostCodes = kWidestSpan;
  bool mayOffset;
  bool hashesRows = false;
  Range range;
  /// The labels in a first batch of wide range, which may spare hashing them.
  uint64_t counted = 0;
  bool sawNull = false;
  std::optional<LabelSet> labels;
  Memo<ValuesPtr, Numbered> numbered;
  Collapser collapse;

  /// Offsets cover `span` integers from `base`. Null may have one code more.
  __int128 base = 0;
  uint64_t span = 0, size = 0;
  uint32_t nullCode = 0;
};

} // namespace segfold

#endif // SEGFOLD_GROUPING_CODEBOOK_H
