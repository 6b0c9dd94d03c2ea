// The Arrow headers that are precompiled for the layers that handle tables.

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <arrow/api.h>
#include <arrow/compute/api.h>
#include <arrow/io/api.h>

#include <filesystem>
