#include <catenc/array.h>
#include <catenc/error.h>

#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "runtime/array/npy.h"
#include "runtime/array/strided.h"
#include "support/catch.h"
#include "support/matchers.h"
#include "support/paths.h"
#include "support/scratch.h"

namespace catenc {
namespace {

using test::has;

Array parse_npy(const std::string& bytes) {
  std::istringstream file(bytes);
  return runtime::read_npy(file, "x.npy");
}

std::string npy_bytes(const Array& array) {
  std::string bytes;
  runtime::write_npy(array, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

std::string npy_with(const std::string& type, const std::string& shape) {
  const std::string dict =
      "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}\n";
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(dict.size()), 0} + dict + "12345678";
}

// The address of each byte of each element of a view with three axes.
std::multiset<const std::byte*> bytes_of(const Array& view) {
  std::multiset<const std::byte*> bytes;
  const auto size = static_cast<std::int64_t>(aasm::size_of(view.dtype()));
  const auto& n = view.shape();
  const auto& s = view.strides();
  for (std::int64_t k = 0; k < view.size() * size; ++k) {
    const std::int64_t e = k / size;
    const std::int64_t offset = e % n[0] * s[0] + e / n[0] % n[1] * s[1] + e / n[0] / n[1] * s[2];
    bytes.insert(view.bytes() + offset * size + k % size);
  }
  return bytes;
}

TEST_CASE("a new array is row-major and aligned, whatever its size") {
  for (const std::int64_t rows : {0, 1, 1000, 3'000'000}) {
    const Array array = Array::empty({rows, 3});
    CHECK(reinterpret_cast<std::uintptr_t>(array.bytes()) % 64 == 0);
    CHECK(array.strides() == Array::Extents{3, 1});
    CHECK(array.size() == 3 * rows);
  }
  CHECK(Array::zeros({2}, DType::I16).to_vector<int>() == std::vector{0, 0});
}

TEST_CASE("a view reads the caller's memory in logical order") {
  std::vector<int> storage{0, 1, 2, 3, 4, 5};
  const Array columns = Array::view(storage.data(), {2, 3}, {1, 2});
  CHECK_FALSE(columns.is_contiguous());
  CHECK(columns.to_vector<int>() == std::vector{0, 2, 4, 1, 3, 5});
  CHECK(Array::view(&storage[5], {3}, {-2}).to_vector<double>() == std::vector{5.0, 3.0, 1.0});
  CHECK(Array::view(storage.data(), {1, 6}, {99, 1}).is_contiguous());
  storage[3] = 30;
  CHECK(columns.at<int>({1, 1}) == 30);
}

TEST_CASE("an impossible array or access is refused with the reason") {
  const float fixed[2] = {};
  CHECK_THROWS_WITH(Array::empty({3, -1}), has("(3, -1) has a negative size"));
  CHECK_THROWS_WITH(Array::empty({1LL << 40, 1LL << 40}), has("too large for any memory"));
  CHECK_THROWS_WITH(Array::empty({250'000'000'000'000}), has("needs 1.0 PB"));
  CHECK_THROWS_WITH(Array::empty(Array::Extents(33, 1)), has("at most 32 axes"));
  CHECK_THROWS_WITH(Array::view(fixed, {2}, {1, 1}), has("one entry for each axis"));
  CHECK_THROWS_WITH(Array::view(fixed, {2}, {1LL << 62}), has("beyond any memory"));
  CHECK_THROWS_WITH(Array::view(reinterpret_cast<const char*>(fixed) + 1, DType::F32, {1}),
                    has("multiple of 4"));
  CHECK_THROWS_WITH(Array::of(std::vector{1, 2, 3}, {2, 2}), has("4 elements, not 3"));
  const Array array = Array::view(fixed, {2});
  CHECK_THROWS_WITH(array.data<float>(), has("read-only"));
  CHECK_THROWS_WITH(array.data<const double>(), has("holds f32, not f64"));
  CHECK_THROWS_WITH(array.item<float>(), has("2 elements, not 1"));
  CHECK_THROWS_WITH(array.at<float>({2}), has("not in an array of shape (2,)"));
}

TEST_CASE("overlap is found exactly when two elements share a byte") {
  std::mt19937 random(1);
  const auto pick = [&](int low, int high) -> std::int64_t {
    return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
  };
  std::vector<std::uint32_t> storage(400);
  const auto any_view = [&] {
    const DType type = pick(0, 1) == 0 ? DType::U8 : DType::U32;
    std::byte* start = reinterpret_cast<std::byte*>(&storage[200]) +
                       pick(-9, 9) * static_cast<std::int64_t>(aasm::size_of(type));
    return Array::view(start, type, {pick(1, 3), pick(1, 3), pick(1, 3)},
                       {pick(-12, 12), pick(-12, 12), pick(-12, 12)});
  };
  for (int trial = 0; trial < 1500; ++trial) {
    const Array a = any_view();
    const Array b = any_view();
    const auto in_a = bytes_of(a);
    bool repeats = false;
    bool shared = false;
    for (const std::byte* byte : in_a) repeats = repeats || in_a.count(byte) > 1;
    for (const std::byte* byte : bytes_of(b)) shared = shared || in_a.contains(byte);
    REQUIRE(runtime::overlaps_itself(a) == repeats);
    REQUIRE(runtime::overlap(a, b) == shared);
  }
}

TEST_CASE("large views that interleave, or lie side by side, do not overlap") {
  constexpr std::int64_t n = 2000;
  const Array whole = Array::empty({n, n}, DType::U8);
  auto* first = whole.data<std::uint8_t>();
  const auto part = [&](std::int64_t column, std::int64_t step) {
    return Array::view(first + column, {n, n / 2}, {n, step});
  };
  CHECK_FALSE(runtime::overlap(part(0, 2), part(1, 2)));
  CHECK_FALSE(runtime::overlap(part(0, 1), part(n / 2, 1)));
  CHECK(runtime::overlap(part(0, 1), part(n / 2 - 1, 1)));
  CHECK_FALSE(runtime::overlaps_itself(Array::view(first, {n, n}, {1, n})));
}

TEST_CASE("what NumPy saved is read, printed as NumPy prints it, and written back") {
  std::istringstream arrays(test::read_file(test::source_path("tests/runtime/data/arrays.npy")));
  std::istringstream texts(test::read_file(test::source_path("tests/runtime/data/arrays.txt")));
  int count = 0;
  for (std::string expected; std::getline(texts >> std::ws, expected, '='); ++count) {
    const Array array = runtime::read_npy(arrays, "arrays.npy");
    INFO(aasm::name(array.dtype()));
    CHECK(to_string(array) + "\n" == expected);
    CHECK(to_string(parse_npy(npy_bytes(array))) + "\n" == expected);
  }
  CHECK(count > 200);
}

TEST_CASE("a written file has the bytes that NumPy writes") {
  const std::string numpy = test::read_file(test::source_path("tests/runtime/data/arrays.npy"));
  const std::string ours =
      npy_bytes(Array::of<bool>({true, true, true, false, true, true}, {2, 3}));
  CHECK(ours == numpy.substr(0, ours.size()));
}

TEST_CASE("bf16 is saved as two anonymous bytes and read back") {
  const std::string path = test::scratch_folder() + "/x.npy";
  Array::of(std::vector{1.5F, -2.0F}).astype(DType::BF16).save(path);
  CHECK_THAT(test::read_file(path), has("'<V2'"));
  CHECK(test::read_file(path).substr(128) == std::string("\xC0\x3F\x00\xC0", 4));
  CHECK(Array::load(path).dtype() == DType::BF16);
  CHECK(parse_npy(npy_with("'|V2'", "(4,)")).dtype() == DType::BF16);
}

TEST_CASE("a .npy file that cannot be read is refused with the reason") {
  CHECK_THROWS_WITH(parse_npy(npy_with("'|O'", "(1,)")), has("Python objects"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<c8'", "(1,)")), has("complex"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<f16'", "(1,)")), has("long doubles"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<U2'", "(1,)")), has("strings"));
  CHECK_THROWS_WITH(parse_npy(npy_with("[('a', '<f4')]", "(1,)")), has("named fields"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<f4'", "(-1,)")), has("negative"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<f4'", "(250000000000,)")),
                    has("truncated: f32 of shape (250000000000,) takes 1000000000000 bytes"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<f4'", "(4294967296, 4294967296)")), has("too large"));
  CHECK_THROWS_WITH(parse_npy(npy_with("'<f4'", "2")), has("malformed"));
  CHECK_THROWS_WITH(parse_npy("PK\3\4 an archive"), has(".npz"));
  CHECK_THROWS_WITH(parse_npy("1,2,3\n4,5,6\n"), has("not in NumPy's .npy format"));
  CHECK_THROWS_WITH(parse_npy("\x93NUMPY\4 and more"), has("version 4"));
  CHECK_THROWS_WITH(Array::load(test::scratch_folder()), has("Is a directory"));
  const std::string whole = npy_with("'<f4'", "(2,)");
  CHECK(parse_npy(whole).size() == 2);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    REQUIRE_THROWS_WITH(parse_npy(whole.substr(0, size)), has("truncated"));
  }
}

}  // namespace
}  // namespace catenc
