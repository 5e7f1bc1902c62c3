// The files that arrays are read from: .npy and CSV, told apart by their contents.
#pragma once

#include <catenc/array.h>

#include <optional>
#include <string>

namespace catenc::runtime {

// FILE or FILE:COLUMN. Either part may hold colons, so the files that exist decide.
struct ArrayPath {
  std::string file;
  std::optional<std::string> column;

  static ArrayPath parse(const std::string& text);
};

struct LoadedArray {
  Array array;
  bool is_typed;  // by its file; a CSV file has only digits
};

LoadedArray load_array(const ArrayPath& path);

}  // namespace catenc::runtime
