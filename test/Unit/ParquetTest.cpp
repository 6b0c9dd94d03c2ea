// Tests the parts that decode Parquet's pages, at each level of vectors.

#include "Columns/Expander.h"
#include "Columns/Runs.h"
#include "Columns/Visit.h"
#include "Formats/Parquet/HybridDecoder.h"
#include "Formats/Parquet/Snappy.h"
#include "Formats/Parquet/Spread.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/MathExtras.h"

#include <arrow/api.h>
#include <arrow/util/compression.h>
#include <parquet/exception.h>

#include <gtest/gtest.h>

#include <random>

using namespace segfold;

using Bytes = std::vector<uint8_t>;
using Codes = std::vector<uint32_t>;
using parquet::ParquetException;

static std::vector<VectorLevel> getRunnableLevels() {
  std::vector<VectorLevel> levels;
  for (unsigned bits : {128, 256, 512})
    if (!llvm::is_contained(levels, getVectorLevel(bits)))
      levels.push_back(getVectorLevel(bits));
  return levels;
}

static void appendVarint(Bytes &bytes, uint64_t number) {
  std::array<uint8_t, 10> spelt;
  bytes.insert(bytes.end(), spelt.begin(),
               spelt.begin() + llvm::encodeULEB128(number, spelt.data()));
}

/// Returns runs of both kinds, and adds their numbers to `numbers`.
static Bytes makeRuns(unsigned width, std::mt19937 &random, Codes &numbers) {
  Bytes bytes;
  auto draw = [&] {
    return random() & llvm::maskTrailingOnes<uint32_t>(width);
  };
  while (numbers.size() < 3000) {
    size_t length = random() % (random() % 2 ? 4 : 70);
    if (random() % 2) {
      appendVarint(bytes, length << 1);
      uint32_t number = draw();
      numbers.insert(numbers.end(), length, number);
      for (unsigned bit = 0; bit < width; bit += 8)
        bytes.push_back(number >> bit);
      continue;
    }
    appendVarint(bytes, length << 1 | 1);
    size_t bit = 8 * bytes.size();
    bytes.resize(bytes.size() + length * width);
    for (size_t i = 0; i < 8 * length; ++i)
      for (uint32_t number = numbers.emplace_back(draw()), j = 0; j < width;
           ++j)
        arrow::bit_util::SetBitTo(bytes.data(), bit++, number >> j & 1);
  }
  bytes.shrink_to_fit();
  return bytes;
}

template <typename T>
static void expectNumbers(HybridDecoder decoder,
                          llvm::ArrayRef<uint32_t> wanted,
                          std::mt19937 &random) {
  while (!wanted.empty()) {
    llvm::ArrayRef<uint32_t> part = wanted.take_front(1 + random() % 1500);
    wanted = wanted.drop_front(part.size());
    std::vector<T> got(part.size() + kPaddingBytes / sizeof(T));
    ASSERT_EQ(decoder.read(got.data(), std::ssize(part)),
              *llvm::max_element(part));
    got.resize(part.size());
    ASSERT_EQ(got, std::vector<T>(part.begin(), part.end()));
  }
  std::array<T, 1 + kPaddingBytes> more;
  EXPECT_THROW(decoder.read(more.data(), 1), ParquetException);
}

TEST(HybridDecoderTest, ReadsEachWidthIntoEachType) {
  std::mt19937 random(1);
  for (unsigned width = 0; width <= 32; ++width) {
    Codes numbers;
    Bytes bytes = makeRuns(width, random, numbers);
    for (VectorLevel level : getRunnableLevels()) {
      SCOPED_TRACE(testing::PrintToString(std::pair(width, level)));
      expectNumbers<uint8_t>({bytes, width, level}, numbers, random);
      expectNumbers<uint16_t>({bytes, width, level}, numbers, random);
      expectNumbers<uint32_t>({bytes, width, level}, numbers, random);
    }
  }
  EXPECT_THROW(HybridDecoder({}, 33, VectorLevel::Baseline), ParquetException);
}

TEST(HybridDecoderTest, ALastRunMayLackItsFilling) {
  std::mt19937 random(2);
  Bytes bytes = {0b11, 0x21, 0x43};
  expectNumbers<uint8_t>({bytes, 4, getVectorLevel()}, {1, 2, 3, 4}, random);
}

TEST(SpreadTest, GivesEachValidRowTheNextValue) {
  std::mt19937 random(3);
  for (int64_t width : {1, 2, 3, 4, 8, 12, 16})
    for (unsigned percent : {0, 10, 90}) {
      Bytes isValid(200 + random() % 64), dense, wanted;
      for (uint8_t &flag : isValid) {
        flag = random() % 100 < percent;
        for (int64_t i = 0; i < width; ++i)
          wanted.push_back(flag ? dense.emplace_back(random()) : 0);
      }
      dense.resize(dense.size() + kPaddingBytes, 0xFF);
      for (VectorLevel level : getRunnableLevels()) {
        Bytes rows(wanted.size(), 0xEE);
        spreadValues(dense.data(), isValid, width, rows.data(), level);
        EXPECT_EQ(rows, wanted) << width;
      }
    }
}

static Bytes decompressSnappy(const Bytes &bytes) {
  SnappyBlock block(bytes);
  Bytes out(block.getSize());
  block.decompress(out.data(), VectorLevel::Baseline);
  for (VectorLevel level : getRunnableLevels()) {
    Bytes again(out.size(), 0xEE);
    block.decompress(again.data(), level);
    EXPECT_EQ(again, out);
  }
  return out;
}

/// Has literals and copies of every length, and patterns of every period.
static Bytes makeRepetitive(std::mt19937 &random) {
  Bytes text;
  for (size_t size = random() % (2 << random() % 17); text.size() < size;) {
    size_t length = 1 + random() % (2 << random() % 8);
    size_t distance = random() % 3 ? random() % (2 << random() % 16) : 0;
    while (length--)
      text.push_back(distance && distance <= text.size()
                         ? text[text.size() - distance]
                         : random());
  }
  return text;
}

/// Like a page of plain integers, which rise or are random.
static Bytes makeIntegers(std::mt19937 &random) {
  Bytes page;
  unsigned width = 4 << random() % 2, bits = 1 + random() % 31;
  uint64_t rises = random() % 2, number = 0;
  for (size_t count = random() % 3000; count--;) {
    number = rises * number + random() % (1U << bits);
    for (unsigned byte = 0; byte < width; ++byte)
      page.push_back(number >> 8 * byte);
  }
  return page;
}

TEST(SnappyTest, AgreesWithTheLibraryOnWholeAndDamagedBlocks) {
  std::mt19937 random(4);
  auto codec = *arrow::util::Codec::Create(arrow::Compression::SNAPPY);
  for (int round = 0; round < 600; ++round) {
    Bytes text = round % 2 ? makeRepetitive(random) : makeIntegers(random);
    Bytes bytes(codec->MaxCompressedLen(std::ssize(text), text.data()));
    bytes.resize(*codec->Compress(std::ssize(text), text.data(),
                                  std::ssize(bytes), bytes.data()));
    bytes.shrink_to_fit();
    ASSERT_EQ(decompressSnappy(bytes), text);

    bytes[random() % bytes.size()] ^= 1 << random() % 8;
    text.resize(32 * bytes.size());
    arrow::Result<int64_t> size = codec->Decompress(
        std::ssize(bytes), bytes.data(), std::ssize(text), text.data());
    text.resize(size.ValueOr(0));
    if (size.ok())
      EXPECT_EQ(decompressSnappy(bytes), text);
    else
      EXPECT_THROW(decompressSnappy(bytes), ParquetException);
  }
}

TEST(SnappyTest, ReadsFormsThatTheLibraryNeverWrites) {
  // A literal with four bytes of length, and a copy with four of distance.
  EXPECT_EQ(
      decompressSnappy({5, 63 << 2, 1, 0, 0, 0, 7, 8, 2 << 2 | 3, 2, 0, 0, 0}),
      (Bytes{7, 8, 7, 8, 7}));
  EXPECT_THROW(decompressSnappy({0xFF, 0xFF, 0xFF, 0x7F, 0, 1}),
               ParquetException);
}

/// -1 stands for null.
template <typename Builder>
static ValuesPtr makeValues(llvm::ArrayRef<int64_t> numbers) {
  Builder builder;
  for (int64_t number : numbers)
    EXPECT_TRUE(
        (number == -1 ? builder.AppendNull() : builder.Append(number)).ok());
  return std::make_shared<Values>((*builder.Finish())->data(),
                                  arrow::default_memory_pool());
}

static std::vector<int64_t> readLane(const Values &values) {
  std::vector<int64_t> numbers;
  visitIntegers(values.getLane(), [&](auto integers) {
    for (int64_t i = 0; i < values.getLength(); ++i)
      numbers.push_back(isSet(values.getLane().validity, i) ? integers[i] : -1);
  });
  return numbers;
}

TEST(ExpanderTest, LooksUpCodesInTheNarrowestLane) {
  std::mt19937_64 random(5);
  for (size_t entries : {1, 16, 17, 64, 65, 128, 129, 256, 300})
    for (unsigned bits : {8, 16, 32, 64}) {
      std::vector<int64_t> labels(entries), codes(333), wanted;
      for (int64_t &label : labels)
        label =
            random() % 9 ? static_cast<int64_t>(random()) >> (64 - bits) : -1;
      labels[0] = llvm::minIntN(bits);
      for (int64_t &code : codes) {
        code = random() % 9 ? static_cast<int64_t>(random() % entries) : -1;
        wanted.push_back(code == -1 ? -1 : labels[code]);
      }
      Column column{makeValues<arrow::Int64Builder>(labels),
                    {entries > 256 ? makeValues<arrow::UInt16Builder>(codes)
                                   : makeValues<arrow::UInt8Builder>(codes)}};
      for (VectorLevel level : getRunnableLevels()) {
        Column rows = Expander(level, arrow::default_memory_pool())(column);
        ASSERT_TRUE(rows.codes.empty());
        EXPECT_EQ(rows.values->getLane().storage.bits, bits);
        EXPECT_EQ(readLane(*rows.values), wanted);
      }
    }
}

TEST(KeyRunsTest, EndWhereAnyKeyChanges) {
  auto repeat = [](std::initializer_list<std::pair<size_t, int64_t>> runs) {
    std::vector<int64_t> numbers;
    for (auto [length, number] : runs)
      numbers.insert(numbers.end(), length, number);
    return Column{makeValues<arrow::Int32Builder>(numbers)};
  };
  // A null has the same bytes as the zeros around it.
  Column first = repeat({{64, 0}, {65, -1}, {71, 0}});
  std::optional<KeyRuns> runs =
      KeyRuns::find({first, repeat({{1, 5}, {190, 6}, {9, 5}})});
  Codes starts;
  for (size_t run = 0; runs && run < runs->size(); ++run)
    starts.push_back(runs->getStart(run));
  EXPECT_EQ(starts, (Codes{0, 1, 64, 129, 191}));

  std::vector<int64_t> rising(200);
  std::iota(rising.begin(), rising.end(), 0);
  EXPECT_FALSE(
      KeyRuns::find({first, {makeValues<arrow::Int32Builder>(rising)}}));
}
