// NumPy's .npy format, versions 1 to 3. bf16 is stored as NumPy stores it: as two anonymous bytes.
#pragma once

#include <catenc/array.h>

#include <functional>
#include <iosfwd>
#include <string_view>

namespace catenc::runtime {

// The result is row-major and little-endian, whatever the file is. `name` is for errors.
Array read_npy(std::istream& file, const std::string& name);

void write_npy(const Array& array, const std::function<void(std::string_view bytes)>& write);

}  // namespace catenc::runtime
