#include "runtime/array/npy.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <istream>
#include <optional>

#include "runtime/array/memory.h"
#include "runtime/system/bytes_text.h"

namespace catenc::runtime {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeader = 1'000'000;

// Without the byte order.
std::string type_code(DType type) {
  constexpr std::string_view kLetters = "buif";  // in the order of aasm::Kind
  const auto kind = static_cast<std::size_t>(aasm::info(type).kind);
  return fmt::format("{}{}", type == DType::BF16 ? 'V' : kLetters[kind], aasm::size_of(type));
}

DType parse_type_code(std::string_view code) {
  for (const aasm::TypeInfo& row : aasm::kTypes) {
    if (code == type_code(row.type)) return row.type;
  }
  const std::string_view what = code.starts_with('O')           ? "Python objects"
                                : code.starts_with('c')         ? "complex numbers"
                                : code.find_first_of("SU") == 0 ? "strings"
                                : code.find_first_of("Mm") == 0 ? "dates or times"
                                : code == "f16"                 ? "long doubles"
                                                                : "elements of an unknown type";
  throw Error(fmt::format("it holds {} ('{}'); save bools, integers or floats of up to 64 bits",
                          what, code.substr(0, 20)));
}

struct Header {
  DType type;
  bool big_endian;
  bool fortran_order;
  Array::Extents shape;
};

// The header is a Python dict with three keys.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    std::optional<std::string_view> code;
    std::optional<bool> fortran_order;
    std::optional<Array::Extents> shape;
    expect("{");
    list("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        if (take("[")) throw Error("it holds records with named fields; save one field at a time");
        code = quoted();
      } else if (key == "fortran_order") {
        fortran_order = take("True");
        if (!*fortran_order) expect("False");
      } else if (key == "shape") {
        expect("(");
        list(")", [&, &extents = shape.emplace()] { extents.push_back(extent()); });
      } else {
        throw malformed("the key 'descr', 'fortran_order' or 'shape'");
      }
    });
    if (!code || !fortran_order || !shape) throw malformed("'descr', 'fortran_order' and 'shape'");
    const bool big_endian = code->starts_with('>');
    if (code->find_first_of("<>|=") == 0) code->remove_prefix(1);
    return {parse_type_code(*code), big_endian, *fortran_order, *shape};
  }

 private:
  static Error malformed(std::string_view expected) {
    return Error(fmt::format("its header is malformed: expected {}", expected));
  }
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) throw malformed(token);
  }
  void list(std::string_view closer, const std::function<void()>& item) {
    while (!take(closer)) {
      item();
      if (!take(",")) return expect(closer);
    }
  }
  std::string_view quoted() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) throw malformed("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }
  std::int64_t extent() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{}) throw malformed("a size below 2^63");
    rest_ = {end, rest_.end()};
    take("L");  // Python 2's long integers
    return value;
  }

  std::string_view rest_;
};

std::string read_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

Header read_header(std::istream& file) {
  const auto next = [&](std::size_t count) {
    std::string bytes = read_bytes(file, count);
    if (bytes.size() < count) throw Error("it is truncated: it ends inside its header");
    return bytes;
  };
  const std::string magic = read_bytes(file, kMagic.size());
  if (magic.empty()) throw Error("it is empty");
  if (magic.starts_with("PK")) throw Error("it is an .npz archive; save one array with numpy.save");
  if (!kMagic.starts_with(magic)) throw Error("it is not in NumPy's .npy format");
  const int version = static_cast<unsigned char>(next(2)[0]);
  if (version < 1 || version > 3) {
    throw Error(fmt::format("it is of version {}; catenc reads versions 1 to 3", version));
  }
  const DType length_type = version == 1 ? DType::U16 : DType::U32;
  const std::string field = next(aasm::size_of(length_type));
  const auto length =
      aasm::read_element(length_type, reinterpret_cast<const std::byte*>(field.data()), 0);
  if (length > kMaxHeader) {
    throw Error(fmt::format("its header is over the limit of {}", bytes_text(kMaxHeader)));
  }
  return HeaderParser(next(length)).parse();
}

// Unknown for a pipe.
std::optional<std::uint64_t> bytes_left(std::istream& file) {
  const std::streampos here = file.tellg();
  if (here == std::streampos(-1)) return std::nullopt;
  const std::streamoff left = file.seekg(0, std::ios::end).tellg() - here;
  file.seekg(here);
  return static_cast<std::uint64_t>(left);
}

Array read_array(std::istream& file) {
  const Header header = read_header(file);
  const std::size_t element = aasm::size_of(header.type);
  const auto bytes = static_cast<std::size_t>(count_elements(header.type, header.shape)) * element;
  const auto require = [&](std::uint64_t present) {
    if (present >= bytes) return;
    throw Error(fmt::format("it is truncated: {} of shape {} takes {} bytes, and it has {}",
                            aasm::name(header.type), shape_text(header.shape), bytes, present));
  };
  require(bytes_left(file).value_or(bytes));

  Array::Extents stored = header.shape;
  if (header.fortran_order) std::ranges::reverse(stored);
  Array array = Array::empty(stored, header.type);
  file.read(reinterpret_cast<char*>(array.bytes()), static_cast<std::streamsize>(bytes));
  require(static_cast<std::uint64_t>(file.gcount()));
  for (std::size_t at = 0; header.big_endian && at < bytes; at += element) {
    std::reverse(array.bytes() + at, array.bytes() + at + element);
  }
  if (!header.fortran_order) return array;
  const Array::Extents strides(array.strides().rbegin(), array.strides().rend());
  return Array::view(array.bytes(), header.type, header.shape, strides).copy();
}

}  // namespace

Array read_npy(std::istream& file, const std::string& name) {
  try {
    return read_array(file);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

void write_npy(const Array& array, const std::function<void(std::string_view)>& write) {
  const std::size_t element = aasm::size_of(array.dtype());
  std::string dict =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                  element == 1 ? '|' : '<', type_code(array.dtype()), shape_text(array.shape()));
  constexpr std::size_t kPrefix = 10;  // the magic, the version and the length
  dict.append(63 - (kPrefix + dict.size()) % 64, ' ').push_back('\n');
  write(std::string(kMagic) +
        std::string{1, 0, static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)} +
        dict);
  const Array flat = array.is_contiguous() && !array.gpu() ? array : array.copy();
  write({reinterpret_cast<const char*>(flat.bytes()),
         static_cast<std::size_t>(flat.size()) * element});
}

}  // namespace catenc::runtime
