#include "runtime/array/array_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <fstream>
#include <new>

#include "runtime/array/npy.h"
#include "runtime/csv/reader.h"
#include "runtime/system/bytes_text.h"
#include "runtime/system/files.h"

namespace catenc {
namespace runtime {
namespace {

// It reads nothing away, since the file may be a pipe.
bool begins_as_npy(std::istream& file) {
  if (file.peek() != 0x93) return false;
  file.get();
  const bool is_npy = file.peek() == 'N';  // in Windows-1252, the first byte is a quotation mark
  file.unget();
  return is_npy;
}

std::string csv_bytes(std::istream& file, const std::string& path) {
  const auto check_size = [](std::size_t size) {
    if (size <= csv::kMaxBytes) return size;
    throw Error(fmt::format("it is over the limit of {} for CSV; use a .npy file",
                            bytes_text(csv::kMaxBytes)));
  };
  std::string bytes;
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    bytes.reserve(check_size(static_cast<std::size_t>(status.st_size)));
  }
  std::array<char, 16384> chunk;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    const auto count = static_cast<std::size_t>(file.gcount());
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (file.bad()) throw Error("the system could not read all of it");
  return bytes;
}

}  // namespace

ArrayPath ArrayPath::parse(const std::string& text) {
  struct stat status{};
  if (stat(text.c_str(), &status) == 0) return {text};
  std::optional<ArrayPath> missing;  // the likeliest, for the error
  for (std::size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    ArrayPath path{text.substr(0, colon), text.substr(colon + 1)};
    if (stat(path.file.c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) return path;
    if (!missing && (has_extension(path.file, ".csv") || has_extension(path.file, ".tsv"))) {
      missing = std::move(path);
    }
  }
  return missing.value_or(ArrayPath{text});
}

LoadedArray load_array(const ArrayPath& path) {
  std::ifstream file(path.file, std::ios::binary);
  if (file) file.peek();  // a folder opens, and fails here
  if (file.bad() || !file.is_open()) throw file_error("read", path.file);
  file.clear();
  const bool is_npy =
      has_extension(path.file, ".npy") || has_extension(path.file, ".npz") || begins_as_npy(file);
  if (is_npy && !path.column) return {read_npy(file, path.file), true};
  try {
    if (is_npy) throw Error("a .npy file has no named columns; index it in the program");
    return {csv::read(csv_bytes(file, path.file), path.column), false};
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", path.file, error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(fmt::format("cannot read {}: not enough memory", path.file));
  }
}

}  // namespace runtime

Array Array::load(const std::string& path) {
  return runtime::load_array(runtime::ArrayPath::parse(path)).array;
}

void Array::save(const std::string& path) const {
  runtime::NewFile file(path);
  runtime::write_npy(*this, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace catenc
