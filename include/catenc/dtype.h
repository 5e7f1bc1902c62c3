// The element types of tensors and arrays.
#pragma once

#include <cstdint>

namespace catenc {

enum class DType : std::uint8_t { Bool, U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64 };

}  // namespace catenc
