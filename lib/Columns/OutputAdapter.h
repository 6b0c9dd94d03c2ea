// Lets Arrow's writers write to a stream of LLVM's.

#ifndef SEGFOLD_COLUMNS_OUTPUTADAPTER_H
#define SEGFOLD_COLUMNS_OUTPUTADAPTER_H

#include "llvm/Support/raw_ostream.h"

#include <arrow/io/interfaces.h>

namespace segfold {

/// A failure stays with the stream, whose owner reports it.
class OutputAdapter : public arrow::io::OutputStream {
public:
  explicit OutputAdapter(llvm::raw_ostream &stream) : stream(stream) {}

  using OutputStream::Write;
  arrow::Status Write(const void *data, int64_t size) override {
    stream.write(static_cast<const char *>(data), size);
    position += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

private:
  llvm::raw_ostream &stream;
  int64_t position = 0;
};

} // namespace segfold

#endif // SEGFOLD_COLUMNS_OUTPUTADAPTER_H
